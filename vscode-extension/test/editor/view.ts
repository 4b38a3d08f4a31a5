/** The Burnish view, and what can be started from it. */
import assert from "node:assert/strict";
import { cpSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { eventually, output, PYTHON, REPOSITORY } from "./machine";
import type { Session } from "./session";
import type { Suite } from "./suite";
import type { Workbench } from "./workbench";

const MARKUP_NAME = "<img src=x>&amp;.py";
const CRONTAB = '#!/bin/sh\nif [ "$1" = -l ]; then cat "$0.lines"; else cat > "$0.lines"; fi\n';
const THEMES = {
  "Light Modern": "vscode-light",
  "Default High Contrast": "vscode-high-contrast",
  "Dark Modern": "vscode-dark",
};

export function prepareView(session: Session): void {
  for (const name of ["orders.py", "weather.py"]) {
    cpSync(path.join(REPOSITORY, "examples", name), path.join(session.workspace, name));
  }
  const weaknesses = ["eval", "exec", "os.system", "pickle.loads"].map(
    (call) => `    ${call}(text)\n`,
  );
  session.write("project/pkg/part.py", "import os\n");
  symlinkSync(session.write("outside.py", ""), path.join(session.workspace, "linked.py"));
  // Scheduling must not reach this machine's own scheduler.
  session.write("bin/systemctl", "#!/bin/sh\nexit 1\n", 0o755);
  const crontab = session.write("bin/crontab", CRONTAB, 0o755);
  session.write("bin/crontab.lines", "");
  session.env.PATH = [path.dirname(crontab), session.env.PATH].join(path.delimiter);
  session.write(
    `project/${MARKUP_NAME}`,
    `import os\nimport pickle\n\n\ndef worst(text):\n${weaknesses.join("")}`,
  );
}

/** No text runs past its box or the view's edge, and no sentence stands twice. */
async function assertReadable(code: Workbench): Promise<void> {
  const main = code.view.locator("main");
  const cutOff = await main.evaluate((root) =>
    [...root.querySelectorAll("*")]
      .filter((it) => it instanceof HTMLElement && it.checkVisibility())
      .filter((it) => {
        const isClipped = getComputedStyle(it).overflowX !== "visible";
        const isOutside = it.getBoundingClientRect().right > document.documentElement.clientWidth;
        return isOutside || (isClipped && it.scrollWidth > it.clientWidth);
      })
      .map((it) => it.textContent),
  );
  const sentences: string[] =
    (await main.innerText()).match(/[A-Z][^\n]*? [^\n]*?\.(?=\s|$)/g) ?? [];
  const twice = sentences.filter((sentence, at) => sentences.indexOf(sentence) !== at);
  assert.deepEqual({ cutOff, twice }, { cutOff: [], twice: [] });
}

function press(code: Workbench, name: string): Promise<void> {
  return code.view.getByRole("button", { name, exact: true }).press("Enter");
}

async function json<Shape>(session: Session, ...args: string[]): Promise<Shape> {
  return JSON.parse(await session.burnish(...args, "--json")) as Shape;
}

export function testView(test: Suite): void {
  test("lists the worst code, with names as text, a key press away", async (code) => {
    await code.clearNotifications();
    await code.openView();
    await code.view.locator("#files .name").getByText(MARKUP_NAME, { exact: true }).waitFor();
    assert.equal(await code.view.locator("img").count(), 0);
    assert.deepEqual(await code.view.locator(".dimensions th").allTextContents(), [
      "Maintainability",
      "Security",
      "Performance",
      "Reliability",
    ]);
    await code.view.locator("#functions > summary").focus();
    await code.press("Tab", "Enter");
    await code.page.locator(".tab.active", { hasText: MARKUP_NAME }).waitFor();
    await code.page.locator(".statusbar-item", { hasText: "Ln 5, Col 1" }).waitFor();
  });

  test("runs no script in the view but its own", async (code) => {
    const ran = await code.view.locator("body").evaluate((body) => {
      const script = document.createElement("script");
      script.textContent = "document.body.dataset.ran = 'yes'";
      body.append(script);
      return body.dataset.ran;
    });
    assert.equal(ran, undefined);
  });

  test("follows the files on disk, and names one that it cannot judge", async (code, session) => {
    const total = code.view.locator(".total");
    const score = async () => Number(await total.locator("strong").textContent());
    const [before, text] = [await score(), await total.innerText()];
    const worst = session.read(`project/${MARKUP_NAME}`);
    const isAsBefore = () => eventually(async () => assert.equal(await total.innerText(), text));

    session.write(`project/${MARKUP_NAME}`, `${worst}def (`);
    await code.view.locator("#not-judged .row", { hasText: "syntax error on line 10" }).waitFor();
    assert.ok((await score()) <= before);
    await code.screenshot("not-judged");
    await assertReadable(code);
    session.write(`project/${MARKUP_NAME}`, worst);
    await isAsBefore();

    rmSync(path.join(session.workspace, "pkg"), { recursive: true });
    await eventually(async () => assert.notEqual(await total.innerText(), text));
    session.write("project/pkg/part.py", "import os\n");
    await isAsBefore();

    const settings = session.write("project/burnish.toml", "ignroe = []");
    await code.view.locator(".problem", { hasText: "ignroe" }).waitFor();
    assert.doesNotMatch(await code.view.locator("main").innerText(), /no Python files/);
    rmSync(settings);
    await isAsBefore();

    // Nothing watches what a link leads to.
    session.write("outside.py", "import os\n");
    await code.command("Burnish: Refresh the View");
    await eventually(async () => assert.notEqual(await total.innerText(), text));
    await code.clearNotifications();
  });

  test("follows the command line's pause, and resumes", async (code, session) => {
    await session.burnish("feedback", "pause");
    await press(code, "Resume recording");
    await code.view.getByText("are recorded, on this machine only").waitFor();
    assert.equal((await json<{ paused: boolean }>(session, "feedback", "status")).paused, false);
  });

  test("turns the schedule on and off", async (code, session) => {
    await press(code, "Schedule");
    await code.view.getByText("The next run waits for").waitFor();
    assert.match(session.read("bin/crontab.lines"), /burnish schedule run/);
    await press(code, "Stop the schedule");
    await code.view.getByRole("button", { name: "Schedule", exact: true }).waitFor();
    assert.doesNotMatch(session.read("bin/crontab.lines"), /burnish/);
    await code.clearNotifications();
  });

  test("charts a day with nothing accepted as 0%", async (code, session) => {
    await session.burnish("feedback", "forget", "--all", "--yes");
    const record = { path: "a.py", prefix: "x = ", suffix: "", suggestion: "1", kept: "2" };
    const file = session.write("rejected.jsonl", { ...record, outcome: "rejected" });
    await session.burnish("feedback", "import", file);
    await code.command("Burnish: Refresh the View");
    await code.view.getByText("Best day: 0%").waitFor();
  });

  test("says how many records training needs", async (code) => {
    await press(code, "Train now");
    await code.notification(/Too few records to train: .*\d+/).waitFor();
  });

  test("offers a new user the project's history, at the top", async (code, session) => {
    await code.clearNotifications();
    await code.view.locator("main > #day-one:first-child").scrollIntoViewIfNeeded();
    await code.screenshot("day-one");
    await press(code, "Learn from this project's history");
    await code.pick("All authors' commits");
    const command = `burnish train --mine ${session.workspace} --all-authors --progress json`;
    await eventually(() => assert.ok(session.log().includes(`Running ${command}`)));
    await code.command("Burnish: Cancel Training");
    await code.view.getByRole("button", { name: "Train now" }).waitFor();
    await code.clearNotifications();
  });

  test("tells of a new adapter, and charts the history in each theme", async (code, session) => {
    await output(PYTHON, ["test/editor/seed_history.py"], session.env);
    await code.notification(/Suggestions now come from the adapter .*made up for a test/).waitFor();
    await code.view.locator(".adapter.active", { hasText: "made up for a test" }).waitFor();
    await code.view.locator(".adapter", { hasText: "refused" }).waitFor();
    const chart = code.view.locator("svg.chart").first();
    assert.ok((await chart.locator(".column").count()) >= 12);
    await chart
      .locator(".mark", { hasText: "Changed to personal-" })
      .first()
      .waitFor({ state: "attached" });
    await code.clearNotifications();
    await code.open("orders.py");
    await code.page.setViewportSize({ width: 1280, height: 1400 });
    for (const [theme, style] of Object.entries(THEMES)) {
      session.configure({ "workbench.colorTheme": theme });
      await code.view.locator(`body.${style}`).waitFor();
      await code.screenshot(`view-${style}`);
      await assertReadable(code);
    }
    await code.page.setViewportSize({ width: 1280, height: 800 });
  });

  test("lets a refused adapter be chosen, and rolls back once for a double click", async (code) => {
    const active = code.view.locator(".adapter.active");
    const refused = code.view.locator(".adapter", { hasText: "refused it" });
    const winner = await active.locator("strong").innerText();
    await refused.getByRole("button", { name: "Use" }).click();
    await active.filter({ hasText: "refused it" }).waitFor();
    assert.doesNotMatch(await active.innerText(), /not active/);
    await code.view.getByRole("button", { name: `Roll back to ${winner}` }).dblclick();
    await code.notification(`is now served with ${winner}`).waitFor();
    await code.view.getByRole("button", { name: "Roll back to the base model" }).waitFor();
    assert.equal(await active.locator("strong").innerText(), winner);
    await code.clearNotifications();
    await code.command("Burnish: Choose an Adapter");
    await code.pick("The base model");
    await code.view.getByText("The base model is in use").waitFor();
  });

  test("claims no checkpoint for a run that is cancelled as it loads", async (code, session) => {
    await press(code, "Train for quality");
    await eventually(() => assert.match(session.log(), /Running burnish train --recipe quality/));
    await code.command("Burnish: Cancel Training");
    await code.notification("It had no checkpoint yet").waitFor();
    await code.clearNotifications();
  });

  test("trains from the view, with progress, until cancelled", async (code, session) => {
    const trainers = async () =>
      (await session.processes()).filter(({ command }) => command.includes("burnish train"));
    await press(code, "Train now");
    await code.view.locator(".progress", { hasText: /step \d+ of \d+/i }).waitFor();
    await code.screenshot("training");
    assert.equal((await trainers()).length, 1);
    // The focus has stayed on the button, which now cancels.
    await code.view.locator("button:focus", { hasText: "Cancel" }).waitFor();
    await code.press("Enter");
    await code.notification(/Its checkpoint of step \d+ is kept/).waitFor();
    await code.view.getByText(/A personal run stopped after step \d+/).waitFor();
    assert.deepEqual(await trainers(), []);
  });

  test("pauses and forgets", async (code, session) => {
    await press(code, "Pause");
    await code.view.getByText("Recording is paused").waitFor();
    assert.equal((await json<{ paused: boolean }>(session, "feedback", "status")).paused, true);
    await press(code, "Forget…");
    await code.pick("All records");
    await code.confirm("Forget");
    await code.view.getByText("The charts start with your first suggestion").waitFor();
    assert.equal(await session.burnish("feedback", "export"), "");
    assert.equal(await code.view.getByText("run stopped").count(), 0);
    await code.clearNotifications();
  });

  test("resumes a run of another model, which wins the gate", async (code, session) => {
    const model = path.join(session.root, "tiny");
    const env = { ...session.env, OMP_NUM_THREADS: "1" };
    await output(PYTHON, ["test/editor/seed_run.py", model, session.workspace], env);
    session.configure({ "burnish.model": model });
    await code.view.getByText("A personal run stopped after step 3").waitFor();
    await press(code, "Resume");
    await code.notification("The new adapter is now active").waitFor();
    await code.view.locator(".adapter.active", { hasText: model }).waitFor();
    await code.view.getByText(/The last run, on .* passed the gate/).waitFor();
    await code.screenshot("won");
    await assertReadable(code);
    session.configure({ "burnish.model": "" });
    await code.view.getByText("The base model is in use").waitFor();
    assert.equal(await code.view.locator(".adapter.active").count(), 0);
  });
}
