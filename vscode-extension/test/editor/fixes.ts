/** Fixing all, fixing on save, and turning a rule off. */
import assert from "node:assert/strict";
import { eventually } from "./machine";
import { notebook, type Session } from "./session";
import type { Suite } from "./suite";

const FIXABLE = "import os\nimport json\nimport readline\n\nLIMIT = 3  # three\n";
const FIXED = "import readline\n\nLIMIT = 3  # three\n";
const PYPROJECT = '[project]\nname = "shop"\n';
const WEAK = "def load(text):\n    return eval(text)\n";

export function prepareFixes(session: Session): void {
  for (const name of ["all", "command", "saved"]) session.write(`project/fix_${name}.py`, FIXABLE);
  session.write("project/fix.ipynb", notebook("import os\nA = 1", "import json\nB = 2\nC = 3"));
  session.write("project/shop/pyproject.toml", PYPROJECT);
  session.write("project/shop/rule.py", WEAK);
  session.write("project/bare/setup.py", "");
  session.write("project/bare/lone.py", WEAK);
}

export function testFixes(test: Suite): void {
  test("fixes all that is safe, from the light bulb and by Fix All", async (code) => {
    await code.open("fix_all.py", 1, 9);
    await code.quickFix(/fix all that is safe/);
    await eventually(async () => assert.equal(await code.text(), FIXED));
    await code.open("fix_command.py");
    await code.squiggles.first().waitFor();
    await code.command("Fix All");
    await eventually(async () => assert.equal(await code.text(), FIXED));
  });

  test("fixes a file and a notebook on saving", async (code, session) => {
    const fixAll = { "source.fixAll.burnish": "explicit" };
    session.configure({
      "[python]": { "editor.codeActionsOnSave": fixAll },
      "notebook.codeActionsOnSave": { "notebook.source.fixAll.burnish": "explicit" },
    });
    await code.open("fix_saved.py");
    await code.squiggles.first().waitFor();
    await eventually(async () => {
      await code.press("Control+s");
      await eventually(() => assert.equal(session.read("project/fix_saved.py"), FIXED), 3000);
    });
    await code.open("fix.ipynb", null);
    await code.statusShows("score", /Burnish 83/);
    await code.press("Control+s");
    await eventually(() => {
      const { cells } = JSON.parse(session.read("project/fix.ipynb")) as {
        cells: { source: string | string[] }[];
      };
      const sources = cells.map(({ source }) => [source].flat().join(""));
      assert.deepEqual(sources, ["A = 1", "B = 2\nC = 3"]);
    });
    session.configure({ "[python]": undefined, "notebook.codeActionsOnSave": undefined });
  });

  test("turns a rule off in pyproject.toml, and Ctrl+Z takes that back", async (code, session) => {
    await code.open("rule.py", 3);
    await code.page.keyboard.insertText("MINE = 1");
    await code.open("rule.py", 2, 14);
    await code.quickFix(/turn code-injection off/);
    await code.notification("code-injection is now off").waitFor();
    await code.page.locator(".tab.active", { hasText: "pyproject.toml" }).waitFor();
    assert.equal(
      session.read("project/shop/pyproject.toml"),
      `${PYPROJECT}\n[tool.burnish]\nignore = ["code-injection"]\n`,
    );
    await code.screenshot("rule-off");
    await code.press("Control+z");
    await eventually(() => assert.equal(session.read("project/shop/pyproject.toml"), PYPROJECT));
    await code.open("rule.py");
    await code.statusShows("score", "Burnish 67");
    assert.match(await code.text(), /MINE = 1/);
  });

  test("makes a settings file where the project has none", async (code, session) => {
    await code.open("lone.py", 2, 14);
    await code.quickFix(/turn code-injection off/);
    await code.page.locator(".tab.active", { hasText: "burnish.toml" }).waitFor();
    assert.equal(session.read("project/bare/burnish.toml"), 'ignore = ["code-injection"]\n');
    await code.open("lone.py");
    await code.statusShows("score", "Burnish 100");
    await code.clearNotifications();
  });
}
