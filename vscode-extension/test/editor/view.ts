/** The Burnish view, and what can be started from it. */
import assert from "node:assert/strict";
import { cpSync, readdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { eventually, output, PYTHON, REPOSITORY } from "./machine";
import type { Session } from "./session";
import type { Suite } from "./suite";
import type { Workbench } from "./workbench";

const MARKUP_NAME = "<img src=x>&amp;.py";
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
  session.write(
    `project/${MARKUP_NAME}`,
    `import os\nimport pickle\n\n\ndef worst(text):\n${weaknesses.join("")}`,
  );
}

/** The served file by another path, which makes it a base with no adapter and nothing to convert. */
function anotherBase(session: Session): string {
  const models = path.join(session.root, "home/models");
  const name = readdirSync(models).find((each) => each.endsWith(".gguf")) ?? assert.fail(models);
  const link = path.join(session.root, name);
  symlinkSync(path.join(models, name), link);
  return link;
}

function press(code: Workbench, name: string): Promise<void> {
  return code.view.getByRole("button", { name, exact: true }).press("Enter");
}

async function json<Shape>(session: Session, ...args: string[]): Promise<Shape> {
  return JSON.parse(await session.burnish(...args, "--json")) as Shape;
}

export function testView(test: Suite): void {
  test("lists the worst code, with names as text, a key press away", async (code) => {
    await code.command("Notifications: Clear All Notifications");
    await code.page.locator('.activitybar [aria-label^="Burnish"]').first().click();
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

  test("says how many records training needs", async (code) => {
    await press(code, "Train now");
    await code.notification(/Too few records to train: .*\d+/).waitFor();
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
    await code.command("Notifications: Clear All Notifications");
    await code.open("orders.py");
    await code.page.setViewportSize({ width: 1280, height: 1400 });
    for (const [theme, style] of Object.entries(THEMES)) {
      session.configure({ "workbench.colorTheme": theme });
      await code.view.locator(`body.${style}`).waitFor();
      await code.screenshot(`view-${style}`);
    }
    await code.page.setViewportSize({ width: 1280, height: 800 });
  });

  test("shows as active only the adapter of the model that is served", async (code, session) => {
    const active = code.view.locator(".adapter.active", { hasText: "made up for a test" });
    session.configure({ "burnish.model": anotherBase(session) });
    await code.view.getByRole("button", { name: "Train for quality" }).waitFor();
    assert.equal(await code.view.locator(".adapter.active").count(), 0);
    await code.view.locator(".adapter", { hasText: "made up for a test" }).waitFor();
    session.configure({ "burnish.model": "" });
    await active.waitFor();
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
    await code.view.getByRole("button", { name: "Train now" }).waitFor();
    await code.notification("Training is cancelled").waitFor();
    await eventually(async () => assert.deepEqual(await trainers(), []));
  });

  test("rolls back, pauses and forgets", async (code, session) => {
    await press(code, "Roll back");
    await code.view
      .locator(".adapter.active", { hasText: "made up for a test" })
      .waitFor({ state: "detached" });
    await press(code, "Pause");
    await code.view.getByText("Recording is paused").waitFor();
    assert.equal((await json<{ paused: boolean }>(session, "feedback", "status")).paused, true);
    await press(code, "Forget…");
    await code.pick("All records");
    await code.confirm("Forget");
    await code.view.getByText("The charts start with your first suggestion").waitFor();
    assert.equal(await session.burnish("feedback", "export"), "");
  });
}
