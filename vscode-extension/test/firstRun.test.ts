/** From the .vsix to scores and suggestions with no terminal, in a workspace that is not trusted. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { describe } from "node:test";
import { pathToFileURL } from "node:url";
import { eventually, output, PYTHON, reasonToSkip } from "./editor/machine";
import { inVsCode } from "./editor/suite";

describe("at the first run", { skip: reasonToSkip() }, () => {
  const test = inVsCode({ trusted: false }, async (session) => {
    const index = path.join(session.root, "index");
    await output(PYTHON, ["test/editor/pack_engine.py", index]);
    session.env.PIP_ONLY_BINARY = ":all:";
    session.write("data/Machine/settings.json", {
      "burnish.setup.engineIndex": pathToFileURL(index).href,
      "burnish.setup.python": PYTHON,
    });
    session.write(
      "project/start.py",
      "def load(text):\n    return eval(text)\n\n\ndef add(a, b):\n    return \n",
    );
    // It says why only after the editor has seen it go.
    const program = session.write(
      "project/program",
      '#!/bin/sh\ntouch "$0.ran"\nexec <&- >&-\nsleep 0.2\necho "it broke" >&2\nexit 1\n',
      0o755,
    );
    session.configure({
      "burnish.path": program,
      "burnish.setup.python": program,
      "burnish.model": "./chosen-by-the-workspace.gguf",
      "burnish.server.url": "not a server",
    });
  });

  test("offers to install, and can be cancelled", async (code, session) => {
    await code.open("start.py", 6, 12);
    await code.statusShows("score", "Set up Burnish");
    await code.notification("Burnish needs its Python package").waitFor();
    await code.screenshot("first-run");
    await code.answer("Burnish needs its Python package", "Install");
    await code.answer("Making its environment", "Cancel");
    await eventually(async () => {
      assert.deepEqual(
        (await session.processes()).filter(({ command }) =>
          / -m (venv|pip)|ensurepip/.test(command),
        ),
        [],
      );
    });
    await code.statusShows("score", "Set up Burnish");
    assert.match(session.log(), /Looked for burnish in PATH: not there/);
  });

  test("installs scoring, then the engine, and suggests", async (code, session) => {
    await code.status("score").click();
    await code.pick("Install or repair Burnish");
    await code.squiggles.first().waitFor();
    await code.statusShows("score", /Burnish \d+/);
    await code.screenshot("first-scores");
    await code.statusShows("model", "ready");
    await code.press("Alt+\\");
    assert.equal(await code.ghostText(), "a + b");
    const log = session.log();
    assert.ok(log.indexOf("environment/bin/burnish lsp") < log.indexOf("llama_cpp_python"), log);
    assert.doesNotMatch(log, /No prebuilt engine fits/);
  });

  test("asks before it installs the trainer", async (code, session) => {
    await code.command("Burnish: Train Now");
    await code.page.locator(".monaco-dialog-box", { hasText: /gigabytes.*torch/ }).waitFor();
    await code.confirm("Cancel");
    await code.notification("Burnish training").waitFor({ state: "detached" });
    assert.doesNotMatch(session.log(), /torch|Running burnish train/);
  });

  test("updates its environment when it carries another wheel", async (code, session) => {
    session.write(
      "data/User/globalStorage/burnish.burnish/environment/burnish-wheel.sha256",
      "older",
    );
    const before = session.log().length;
    await code.command("Burnish: Restart");
    await eventually(() =>
      assert.match(
        session.log().slice(before),
        /Successfully installed burnish[^]*already satisfied: llama.cpp.python[^]*Starting /,
      ),
    );
    await code.statusShows("model", "ready");
  });

  test("has a walkthrough", async (code) => {
    // The steps' pages show only in a wide editor.
    await code.command("View: Toggle Primary Side Bar Visibility");
    await code.command("Burnish: Get Started");
    await code.page.locator(".getting-started-step", { hasText: "Know what is recorded" }).click();
    await code.page
      .frameLocator("iframe.webview")
      .frameLocator("#active-frame")
      .getByText("There is no telemetry")
      .waitFor();
    await code.screenshot("walkthrough");
  });

  test("runs the workspace's program only once that is trusted, and says why it failed", async (code, session) => {
    const ran = path.join(session.workspace, "program.ran");
    assert.equal(existsSync(ran), false);
    await code.command("Workspaces: Manage Workspace Trust");
    const trust = code.page.getByRole("button", { name: /^Trust\b/ }).first();
    await trust.waitFor();
    // The page draws itself again as it opens, which can swallow a click.
    await eventually(async () => {
      if (await trust.isVisible()) await trust.click({ timeout: 5000 });
      assert.equal(existsSync(ran), true);
    });
    assert.match(await code.notification("keeps stopping").innerText(), /stopping\. it broke/);
  });
});
