/** The pattern offered for a file, held against the language server's matching. */
import assert from "node:assert/strict";
import { it } from "node:test";
import { globFor } from "../src/suggestions/glob";
import { output, PYTHON } from "./editor/machine";

const MATCHES = `
import json, pathlib, sys
from burnish.project.patterns import compile_patterns

globs, names = json.loads(sys.argv[1])
covered = lambda glob: [n for n in names if compile_patterns([glob]).cover(pathlib.PurePath(n))]
print(json.dumps(list(map(covered, globs))))
`;

it("excludes the file and no other, whatever its name", async () => {
  const names = [
    "a.py",
    "b/a.py",
    "#a.py",
    "!a.py",
    "#b/a.py",
    "!b/a.py",
    "[a].py",
    "*.py",
    "?.py",
    "b\\a.py",
  ];
  const globs = names.map((name) => globFor(name, "linux"));
  assert.deepEqual(
    JSON.parse(await output(PYTHON, ["-c", MATCHES, JSON.stringify([globs, names])])),
    names.map((name) => [name]),
  );
});

it("names a Windows file outside the workspace from its drive's root", () => {
  assert.equal(globFor("c:\\Users\\me\\keys.py", "win32"), "/Users/me/keys.py");
});
