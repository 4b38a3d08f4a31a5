/** A workspace of several folders. It takes the window's place, so this suite comes last. */
import assert from "node:assert/strict";
import { BURNISH, eventually } from "./machine";
import type { Session } from "./session";
import type { Suite } from "./suite";

const WEAK = "def load(text):\n    return eval(text)\n";
const FILE = "both.code-workspace";
const WORKSPACE = {
  folders: [{ path: "strict" }, { path: "lax" }],
  settings: { "burnish.path": BURNISH },
};

export function prepareWorkspaces(session: Session): void {
  for (const name of ["strict/shapes.py", "strict/first.py", "lax/shapes.py", "lax/quiet.py"])
    session.write(name, WEAK);
  session.write("lax/burnish.toml", 'ignore = ["code-injection"]');
}

export function testWorkspaces(test: Suite): void {
  test("gives each folder its own settings and exclusions", async (code, session) => {
    const { origin } = new URL(code.page.url());
    // On a busy machine, code-server sometimes opens a workspace without its folders.
    await eventually(async () => {
      const file = session.write(FILE, WORKSPACE);
      await code.page.goto(`${origin}/?workspace=${encodeURIComponent(file)}`);
      await code.page.locator(".explorer-item").first().waitFor({ timeout: 25_000 });
    });
    await code.open("quiet.py");
    await code.statusShows("score", "Burnish 100");
    await code.statusShows("model", "ready");
    await code.open("strict/shapes.py");
    await code.statusShows("score", "Burnish 67");
    await code.command("Burnish: Exclude Files from Suggestions");
    await code.page.locator(".quick-input-title", { hasText: "Exclude files" }).waitFor();
    await code.press("Enter");
    await code.statusShows("model", "excluded");
    await code.open("lax/shapes.py");
    await code.statusShows("score", "Burnish 100");
    await code.statusShows("model", "ready");
    await code.openView();
    await eventually(async () =>
      assert.deepEqual(await code.view.locator("#files .name").allTextContents(), [
        "strict/first.py",
        "strict/shapes.py",
      ]),
    );
  });
}
