/**
 * The packaged extension in a real VS Code, with the real language server and model.
 *
 * A file `editor/NAME.ts` that exports `prepareName(session)` and `testName(test)` is a suite. The
 * suites share one start of VS Code, in the order of their names. `SUITES=view,scores` chooses some.
 */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { describe } from "node:test";
import { contributes } from "../package.json";
import { capitalised } from "../src/plainText";
import { BURNISH, reasonToSkip } from "./editor/machine";
import type { Session } from "./editor/session";
import { inVsCode, type Suite } from "./editor/suite";

const AT_THE_FIRST_RUN = ["burnish.install", "burnish.installEngine", "burnish.openWalkthrough"];

interface Found {
  prepare: (session: Session) => Promise<void> | void;
  test: (test: Suite) => void;
}

async function findSuites(): Promise<Map<string, Found>> {
  const suites = new Map<string, Found>();
  const files = readdirSync("test/editor").filter((file) => file.endsWith(".ts"));
  for (const name of files.map((file) => file.slice(0, -".ts".length)).sort()) {
    const exported = (await import(`./editor/${name}.ts`)) as Record<string, unknown>;
    const test = exported[`test${capitalised(name)}`];
    if (test) suites.set(name, { test, prepare: exported[`prepare${capitalised(name)}`] } as Found);
  }
  return suites;
}

describe("in VS Code", { skip: reasonToSkip() }, async () => {
  const suites = await findSuites();
  const names = [...suites.keys()];
  const chosen = (process.env.SUITES ? process.env.SUITES.split(",") : names).map(
    (name) => suites.get(name) ?? assert.fail(`No suite ${name}. There are: ${names.join(", ")}`),
  );
  const test = inVsCode({ trusted: true }, async (session) => {
    // As `make run` does it.
    session.configure({ "burnish.path": BURNISH });
    for (const suite of chosen) await suite.prepare(session);
  });
  for (const suite of chosen) suite.test(test);
  if (process.env.SUITES) return;
  test("has run every command that the first run does not", (_, session) => {
    const ran = new Set(session.log().match(/(?<=Command )burnish\.\w+/g));
    const others = contributes.commands.map(({ command }) => command).filter((it) => !ran.has(it));
    assert.deepEqual(others, AT_THE_FIRST_RUN);
    return Promise.resolve();
  });
});
