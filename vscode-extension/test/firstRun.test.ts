/** From the .vsix to scores and suggestions with no terminal, in a workspace that is not trusted. */
import assert from "node:assert/strict";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import path from "node:path";
import { describe } from "node:test";
import which from "which";
import { UV_VERSION, uvWheel } from "../src/setup/uvDownload";
import { eventually, output, PYTHON, reasonToSkip, REPOSITORY } from "./editor/machine";
import { PackageIndex } from "./editor/packageIndex";
import type { Session } from "./editor/session";
import { inVsCode } from "./editor/suite";

const ENVIRONMENT = "data/User/globalStorage/burnish.burnish/environment";
const NOT_ON_A_BARE_MACHINE =
  /^(burnish|uvx?|cl|as|ld|nvcc|nvidia-smi|c?make)$|^(pip|python)|(^|-)(g?cc|[cg]\+\+|clang|c[89]9)/;

/** A PATH with this machine's programs, less the compilers, and with one Python. */
function barePath({ root, env }: Session): string {
  const bin = path.join(root, "bin");
  const programs = new Map([["python3", realpathSync(PYTHON)]]);
  for (const folder of (env.PATH ?? "").split(path.delimiter).filter(existsSync).reverse()) {
    for (const name of readdirSync(folder).filter((it) => !NOT_ON_A_BARE_MACHINE.test(it)))
      programs.set(name, path.join(folder, name));
  }
  mkdirSync(bin);
  for (const [name, target] of programs) symlinkSync(target, path.join(bin, name));
  return bin;
}

describe("at the first run", { skip: reasonToSkip() }, () => {
  const wheels = path.join(REPOSITORY, ".tools/wheels");
  const index = new PackageIndex(wheels);
  const test = inVsCode({ trusted: false }, async (session) => {
    const { tag } = uvWheel(process.platform, process.arch);
    await output(PYTHON, ["test/editor/gather_wheels.py", wheels, UV_VERSION, tag]);
    const address = await index.start();
    Object.assign(session.env, {
      PATH: barePath(session),
      UV_CACHE_DIR: path.join(session.root, "uv"),
      UV_PYTHON_DOWNLOADS: "never",
    });
    session.write("data/Machine/settings.json", {
      "burnish.setup.packageIndex": address,
      "burnish.setup.engineIndex": address,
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
    await code.answer("Installing Burnish", "Cancel");
    await code.notification("Installing Burnish").waitFor({ state: "detached" });
    const running = (await session.processes()).map(({ command }) => command);
    assert.doesNotMatch(running.join("\n"), /uv (venv|pip)/);
    await code.statusShows("score", "Set up Burnish");
    assert.match(session.log(), /Looked for burnish in PATH: not there/);
  });

  test("installs scoring, then the engine, and suggests", async (code, session) => {
    await code.status("score").click();
    await code.pick("Install or repair Burnish");
    await code.squiggles.first().waitFor();
    await code.statusShows("score", /Burnish \d+/);
    await code.screenshot("first-scores");
    await code.notification(/Suggestions work: smollm2-135m wrote 4 tokens, on the CPU/).waitFor();
    await code.statusShows("model", "ready");
    await code.press("Alt+\\");
    assert.equal(await code.ghostText(), "a + b");
    const log = session.log();
    assert.match(log, /environment\/bin\/python -P -m burnish lsp[^]*\+ llama-cpp-python/);
    assert.doesNotMatch(log, /does not fit/);
    const { pid } = (await session.processes()).find((it) => / lsp$/.test(it.command)) ?? {};
    const searched = /\0PATH=([^\0]*)/.exec(`\0${readFileSync(`/proc/${pid}/environ`, "utf8")}`);
    assert.equal(which.sync("c++", { nothrow: true, path: searched?.[1] }), null);
    assert.ok(index.uvStarts.some(Boolean), "the download that broke went on from there");
  });

  test("replaces an engine that is damaged", async (code, session) => {
    const environment = path.join(session.root, ENVIRONMENT);
    const files = readdirSync(environment, { recursive: true, encoding: "utf8" });
    for (const file of files.filter((name) => /llama_cpp.lib.libllama\./.test(name)))
      rmSync(path.join(environment, file), { force: true });
    await code.clearNotifications();
    await code.command("Burnish: Install the Suggestion Engine");
    await code.notification("Suggestions work").waitFor();
    await code.statusShows("model", "ready");
  });

  test("asks before it installs the trainer", async (code, session) => {
    await code.command("Burnish: Train Now");
    await code.page.locator(".monaco-dialog-box", { hasText: /gigabytes.*torch/ }).waitFor();
    await code.confirm("Cancel");
    await code.notification("Burnish training").waitFor({ state: "detached" });
    assert.doesNotMatch(session.log(), /\+ torch|Running burnish train/);
  });

  test("updates its environment when it carries another wheel", async (code, session) => {
    session.write(`${ENVIRONMENT}/burnish-wheel.sha256`, "older");
    const before = session.log().length;
    await code.command("Burnish: Restart");
    await eventually(() =>
      assert.match(
        session.log().slice(before),
        /~ burnish==[^]*Starting [^]*serve --stop[^]*(Checked|Audited) 1 package/,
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
