/** Squiggles, lenses, hovers and fixes, in each kind of document. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { BURNISH, eventually, output, PYTHON, signal } from "./machine";
import { notebook, type Session } from "./session";
import type { Suite } from "./suite";
import { SQUIGGLE } from "./workbench";

const WEAK = "def load(text):\n    return eval(text)\n";
const RICH_FILE = "import rich.measure; print(rich.measure.__file__, end='')";

/** Opens a read-only Python document that is on no disk. */
const VIRTUAL_FILES = `
const vscode = require("vscode");
exports.activate = () => {
  const provideTextDocumentContent = () => ${JSON.stringify(WEAK)};
  vscode.workspace.registerTextDocumentContentProvider("memory", { provideTextDocumentContent });
  vscode.commands.registerCommand("memory.open", () =>
    vscode.window.showTextDocument(vscode.Uri.parse("memory:/virtual é.py")));
};`;

export async function prepareScores(session: Session): Promise<void> {
  // As `make run` does it.
  session.configure({ "burnish.path": BURNISH });
  session.write("project/weak.py", WEAK);
  session.write("project/jobs.py", "def start_job(code):\n    return eval(code)\n");
  session.write("project/fix.py", "import os\n\nLIMIT = 3\n");
  session.write("project/ruff_too.py", "import os\n");
  session.write("project/cells.ipynb", notebook("%time 1", "import os", "os.sep", WEAK));
  session.write(
    "project/measure.py",
    readFileSync(await output(PYTHON, ["-c", RICH_FILE]), "utf8"),
  );
  const properties = { "ruff.lint.enable": { type: "boolean", default: true } };
  session.addExtension("charliermarsh.ruff", { configuration: { properties } });
  session.configure({ "ruff.lint.enable": false });
  session.addExtension(
    "test.memory",
    { commands: [{ command: "memory.open", title: "Open a Virtual File" }] },
    VIRTUAL_FILES,
  );
}

async function scoreOf(session: Session, file: string): Promise<number> {
  const json = await session.burnish("score", "--format", "json", `${session.workspace}/${file}`);
  return (JSON.parse(json) as { files: [{ score: number }] }).files[0].score;
}

export function testScores(test: Suite): void {
  test("draws a weakness, and shows the score of `burnish score`", async (code, session) => {
    const score = await scoreOf(session, "weak.py");
    assert.ok(score < 100);
    await code.open("weak.py");
    await code.squiggles.first().waitFor();
    await eventually(async () =>
      assert.match((await code.lenses()).join("\n"), new RegExp(`^Score ${score}\\b`, "m")),
    );
    await code.statusShows("score", `Burnish ${score}`);
  });

  test("explains a finding in a hover", async (code) => {
    await code.open("weak.py", 2, 14);
    await code.command("Show or Focus Hover");
    const hover = code.page.locator(".monaco-hover", { hasText: "A fixed example" });
    await hover.locator('a[data-href^="https://cwe.mitre.org/"]').first().waitFor();
    await code.screenshot("hover");
    await code.press("Escape");
  });

  test("follows a caller that appears in another file, and shows the way", async (code, session) => {
    await code.open("jobs.py");
    await code.statusShows("score", "Burnish 67");
    const view = "import jobs\n\n\ndef view(request):\n    jobs.start_job(request.GET['job'])\n";
    session.write("project/web.py", view);
    await code.statusShows("score", "Burnish 50");
    await code.press("F8");
    await code.page.locator(".marker-widget", { hasText: "web.py(5, 1)" }).waitFor();
    await code.screenshot("flow");
    await code.press("Escape");
    session.write("project/web.py", "import jobs\n\njobs.start_job('1')\n");
    await code.statusShows("score", "Burnish 91");
  });

  test("fixes a finding with a quick fix", async (code) => {
    await code.open("fix.py", 1, 9);
    await code.quickFix(/Burnish: .*unused import/i);
    await eventually(async () => assert.doesNotMatch(await code.text(), /import os/));
    await code.squiggles.first().waitFor({ state: "detached" });
    await code.statusShows("score", "Burnish 100");
  });

  test("leaves to the Ruff extension what that draws", async (code, session) => {
    await code.open("ruff_too.py");
    await code.squiggles.first().waitFor();
    session.configure({ "ruff.lint.enable": true });
    await code.squiggles.first().waitFor({ state: "detached" });
    session.configure({ "ruff.lint.enable": false });
    await code.squiggles.first().waitFor();
  });

  test("scores and completes a file of the package rich", async (code, session) => {
    const score = await scoreOf(session, "measure.py");
    const lines = readFileSync(`${session.workspace}/measure.py`, "utf8").split("\n");
    const line = lines.findLastIndex((text) => text.trim() === "minimum, maximum = self") + 1;
    assert.ok(line > 0, "rich has changed, so choose another line of it");
    await code.open("measure.py", line, "        minimum, ".length + 1);
    await code.statusShows("score", `Burnish ${score}`);
    await code.press("Shift+End", "Delete", "Alt+\\");
    assert.equal(await code.ghostText(), "maximum = self");
    await code.screenshot("rich");
    await code.press("Tab");
    await code.page.keyboard.insertText("; eval(width)");
    await code
      .status("score")
      .filter({ hasText: /Burnish \d+/, hasNotText: `Burnish ${score}` })
      .waitFor();
    await code.command("File: Revert File");
    await code.statusShows("score", `Burnish ${score}`);
  });

  test("scores a notebook as one program", async (code, session) => {
    await code.open("cells.ipynb", null);
    await code.statusShows("score", `Burnish ${await scoreOf(session, "cells.ipynb")}`);
    const cells = code.page.locator(".notebookOverlay .monaco-editor");
    await cells.filter({ hasText: "eval" }).locator(SQUIGGLE).first().waitFor();
    assert.equal(await cells.filter({ hasNotText: "eval" }).locator(SQUIGGLE).count(), 0);
    await code.screenshot("notebook");
  });

  test("scores virtual and untitled documents", async (code) => {
    await code.command("Open a Virtual File");
    await code.page.locator(".tab.active", { hasText: "virtual é.py" }).waitFor();
    await code.squiggles.first().waitFor();
    await code.command("File: New Untitled Text File");
    await code.status("score").waitFor({ state: "hidden" });
    await code.page.keyboard.insertText("eval(input())");
    await code.command("Change Language Mode");
    await code.page.getByPlaceholder("Select Language Mode").fill("Python");
    await code.pick("Python");
    await code.squiggles.first().waitFor();
    await code.statusShows("score", /Burnish \d\d\b/);
  });

  test("starts its language server again after a crash", async (code, session) => {
    const servers = async () =>
      (await session.processes()).filter(({ command }) => command.endsWith("burnish lsp"));
    const [first] = await servers();
    assert.ok(first);
    process.kill(first.pid, "SIGKILL");
    await eventually(async () => assert.ok((await servers()).some(({ pid }) => pid !== first.pid)));
    await code.open("weak.py");
    await code.statusShows("score", /Burnish \d+/);
    await code.squiggles.first().waitFor();
    assert.equal((await servers()).length, 1);
  });

  test("replaces a language server that hangs, and says so", async (code, session) => {
    const all = await session.processes();
    const { pid } = all.find(({ command }) => command.endsWith("burnish lsp")) ?? assert.fail();
    process.kill(pid, "SIGSTOP");
    await code.open("weak.py", 2, 14);
    await code.command("Show or Focus Hover");
    await code.notification("Burnish gave no answer").waitFor();
    await eventually(() => assert.equal(signal(pid, 0), false));
    await code.statusShows("score", "Burnish 67");
    await code.clearNotifications();
  });

  test("restarts, and shows its log", async (code, session) => {
    const starts = () => session.log().match(/Starting .* lsp/g)?.length ?? 0;
    const before = starts();
    await code.command("Burnish: Restart");
    await eventually(() => assert.equal(starts(), before + 1));
    await code.command("Burnish: Show Log");
    await code.page.locator(".panel .view-line", { hasText: "burnish.showLog" }).waitFor();
    await code.command("View: Toggle Panel Visibility");
  });

  test("leaves a program that never answers when the setting is corrected", async (code, session) => {
    const hanging = async () =>
      (await session.processes()).filter(({ command }) => command === "sleep 600");
    session.configure({
      "burnish.path": session.write("mute", "#!/bin/sh\nexec sleep 600\n", 0o755),
    });
    await eventually(async () => assert.equal((await hanging()).length, 1));
    session.configure({ "burnish.path": BURNISH });
    await code.statusShows("score", /Burnish \d+/);
    await eventually(async () => assert.deepEqual(await hanging(), []));
  });

  test("shows the doctor's report", async (code) => {
    await code.command("Burnish: Doctor");
    await eventually(async () =>
      assert.match(await code.text(), /Burnish is running[^]*\nok +\w+/),
    );
    await code.screenshot("doctor");
    assert.match(await code.text(), /engine +\S+ wrote 4 tokens, on the/);
  });
}
