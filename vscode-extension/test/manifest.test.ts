/** package.json, held against the manual and against the rule for untrusted workspaces. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { capabilities, contributes } from "../package.json";
import { PAGE_COMMANDS } from "../src/view/messages";

const manual = readFileSync("../docs/editor.md", "utf8");
const settings = Object.entries(contributes.configuration.properties);

it("has no command that the manual leaves out", () => {
  assert.deepEqual(
    contributes.commands.filter(
      ({ title, command }) => !manual.includes(`| **${title}** | \`${command}\` |`),
    ),
    [],
  );
});

it("registers the commands that it lists or binds, and no others", () => {
  const table = /registerCommands\(log, \{\n([^]*?)\n {2}\}\);/.exec(
    readFileSync("src/extension.ts", "utf8"),
  );
  const registered = (table?.[1]?.match(/(?<=^ {4})\w+/gm) ?? []).map((name) => `burnish.${name}`);
  const offered = [...contributes.commands, ...contributes.keybindings].map(
    ({ command }) => command,
  );
  assert.deepEqual(new Set(registered), new Set(offered));
  assert.deepEqual(
    PAGE_COMMANDS.filter((name) => !registered.includes(`burnish.${name}`)),
    [],
  );
});

it("keeps an untrusted workspace from choosing a program, a model or a server", () => {
  const harmless = /^burnish\.(suggestions|diagnostics|lenses|nextEdit)\./;
  // No workspace can set one whose scope is the machine.
  const others = settings
    .filter(([name, { scope }]) => !harmless.test(name) && scope !== "machine")
    .map(([name]) => name);
  assert.deepEqual(capabilities.untrustedWorkspaces.restrictedConfigurations, others);
});

it("changes the editor's defaults for Python only", () => {
  assert.deepEqual(Object.keys(contributes.configurationDefaults), ["[python]"]);
});

it("locks its dependencies without naming a registry", () => {
  assert.doesNotMatch(readFileSync("package-lock.json", "utf8"), /"resolved":/);
});
