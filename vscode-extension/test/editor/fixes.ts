/** Each kind of fix, fixing all, fixing on save, and turning a rule off. */
import assert from "node:assert/strict";
import { eventually } from "./machine";
import { notebook, type Session } from "./session";
import type { Suite } from "./suite";

const FIXABLE = "import os\nimport json\nimport readline\n\nLIMIT = 3  # three\n";
const FIXED = "import readline\n\nLIMIT = 3  # three\n";
const PYPROJECT = '[project]\nname = "shop"\n';
const WEAK = "def load(text):\n    return eval(text)\n";

const KINDS = `import os
import sqlite3
import subprocess

import requests

HOME = Path.home()


def work(db: sqlite3.Connection, name: str, users: list[str], seen=[]):
    db.execute(f"DELETE FROM users WHERE name = '{name}'")
    os.system(f"gzip {name}")
    page = requests.get(name)
    seen.append(open(name).read())
    text = ""
    for user in page.json():
        text += user
        if user in users:
            seen.append(user)
    try:
        return text, os.sep, page.ok, int(name)
    except ValueError:
        raise KeyError(name)


def authors(shop):
    for book in shop.Book.objects.all():
        yield book.review_set.all()
`;
/** Where the cursor goes, the fix's title, what it writes, and whether it is previewed. Last first. */
const STEPS: [string, RegExp, string, boolean][] = [
  ["book.review_set", /with the rows/, 'prefetch_related("review_set")', false],
  ["raise Key", /Raise from/, "raise KeyError(name) from error", true],
  ["text +=", /join them once/, 'text = "".join(text_parts)', true],
  ["user in users", /Search a set/, "if user in users_set:", true],
  ["open(name", /Use UTF-8/, 'encoding="utf-8"', false],
  ["open(name", /`with` block/, ") as file:", true],
  ["requests.get", /Give up after/, "get(name, timeout=30)", false],
  ["os.system", /list of arguments/, 'subprocess.run(["gzip", name]', false],
  ['f"DELETE', /as parameters/, 'name = ?", (name,))', false],
  ["[]):", /new one in each call/, "if seen is None:", true],
  ["Path.home", /Import `pathlib.Path`/, "from pathlib import Path", false],
];

export function prepareFixes(session: Session): void {
  session.write("project/fix_kinds.py", KINDS);
  for (const name of ["all", "command", "saved"]) session.write(`project/fix_${name}.py`, FIXABLE);
  session.write("project/fix.ipynb", notebook("import os\nA = 1", "import json\nB = 2\nC = 3"));
  session.write("project/shop/pyproject.toml", PYPROJECT);
  session.write("project/shop/rule.py", WEAK);
  session.write("project/bare/setup.py", "");
  session.write("project/bare/lone.py", WEAK);
}

export function testFixes(test: Suite): void {
  test("applies each kind of fix, previews a long one, and undoes it in one step", async (code) => {
    const shows = (text: string) =>
      eventually(async () => assert.ok((await code.text()).includes(text), text));
    await code.open("fix_kinds.py");
    for (const [place, title, written, isPreviewed] of STEPS) {
      const lines = KINDS.slice(0, KINDS.indexOf(place)).split("\n");
      await code.press("Control+g");
      await code.page.keyboard.insertText(`${lines.length}:${(lines.at(-1)?.length ?? 0) + 2}`);
      await code.press("Enter");
      // VS Code drops the request if the last fix's diagnostics arrive meanwhile.
      await code.quickFix(title, { timeout: 600 });
      if (isPreviewed) {
        const apply = code.page.locator(".bulk-edit-panel").getByRole("button", { name: "Apply" });
        await apply.waitFor();
        if (place === "text +=") await code.screenshot("fix-preview");
        await apply.click();
      }
      await shows(written);
      await code.press("Control+1");
      if (place === "text +=") {
        await code.press("Control+z");
        await shows(KINDS.slice(KINDS.indexOf('text = ""'), KINDS.indexOf("try:")));
      }
    }
    await code.press("Control+s");
  });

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
