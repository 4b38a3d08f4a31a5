/** Finding and installing, against scripts that stand in for Python, pip and the compiler. */
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, describe, it, type TestContext } from "node:test";
import { complaint, run } from "../src/programs";
import { OwnEnvironment } from "../src/setup/environment";
import { installExtra } from "../src/setup/extras";
import { expandPath, locateBurnish } from "../src/setup/locate";
import type { Work } from "../src/setup/pip";
import { findPython } from "../src/setup/prerequisites";
import { eventually, signal } from "./editor/machine";

const root = mkdtempSync(path.join(tmpdir(), "burnish setup é "));
after(() => rmSync(root, { recursive: true }));

const work = {
  signal: new AbortController().signal,
  report: () => undefined,
  log: () => undefined,
};

/** A new folder of shell scripts. */
function scripts(bodies: Record<string, string>): string {
  const folder = mkdtempSync(path.join(root, "bin-"));
  for (const [name, body] of Object.entries(bodies)) {
    writeFileSync(path.join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  return folder;
}

describe("a path in a setting", () => {
  const cases: [value: string, isProgram: boolean, trusted: string, untrusted: string][] = [
    ["~/bin/burnish", true, "/home/me/bin/burnish", "/home/me/bin/burnish"],
    ["${workspaceFolder}/.venv/bin/burnish", true, "/p$&/.venv/bin/burnish", ""],
    [".venv/bin/burnish", true, "/p$&/.venv/bin/burnish", ""],
    ["burnish", true, "burnish", "burnish"],
    ["Qwen/Qwen2.5-Coder-0.5B", false, "Qwen/Qwen2.5-Coder-0.5B", "Qwen/Qwen2.5-Coder-0.5B"],
    ["models/mine.gguf", false, "/p$&/models/mine.gguf", ""],
  ];
  for (const [value, isProgram, trusted, untrusted] of cases) {
    it(value, () => {
      assert.equal(expandPath(value, { home: "/home/me", workspace: "/p$&" }, isProgram), trusted);
      assert.equal(
        expandPath(value, { home: "/home/me", workspace: undefined }, isProgram),
        untrusted,
      );
    });
  }
});

describe("finding burnish", () => {
  const searchPath = scripts({ burnish: "", own: "", chosen: "" });
  const at = (name: string) => path.join(searchPath, name);
  const locate = (setting: string, own?: string) =>
    locateBurnish({ setting, own, searchPath }, work.log);

  it("prefers the setting, then its own environment, then PATH", async () => {
    assert.equal(await locate(at("chosen"), at("own")), at("chosen"));
    assert.equal(await locate("", at("own")), at("own"));
    assert.equal(await locate("", at("deleted")), at("burnish"));
  });

  it("does not pass over a wrong setting", async () => {
    await assert.rejects(locate(at("misspelt"), at("own")), /burnish\.path names .*misspelt/);
  });

  it("ignores relative entries of PATH, and logs where it looked", async () => {
    const lines: string[] = [];
    const places = { setting: "", own: undefined, searchPath: path.relative(".", searchPath) };
    assert.equal(await locateBurnish(places, (line) => lines.push(line)), undefined);
    assert.match(
      lines.join("\n"),
      /burnish\.path: not there\n.*own environment: not there\n.*PATH: not there/,
    );
  });
});

describe("finding Python", () => {
  it("passes over one that is too old", async () => {
    const folder = scripts({ python3: "echo 3 9 True", "python3.12": "echo 3 12 True" });
    assert.equal(await findPython("", folder), path.join(folder, "python3.12"));
  });

  it("says what is wrong with each, and how to get one", async () => {
    const folder = scripts({ python3: "echo 3 12 False", python: "echo 2 7 True" });
    await assert.rejects(findPython("", folder), /python3\.12-venv.*python is 2\.7.*python\.org/);
    await assert.rejects(findPython("", scripts({})), /There is none on PATH\. To get one/);
    await assert.rejects(
      findPython("/no/python", folder),
      /burnish\.setup\.python names \/no\/python/,
    );
  });
});

describe(
  "installing the engine",
  { skip: process.platform !== "linux" && "finds the compiler on PATH" },
  () => {
    /** Install with a Python that fails when its arguments match `failsOn`, and give its calls. */
    async function calls(
      t: TestContext,
      failsOn: string,
      tools: Record<string, string> = { "g++": "" },
    ) {
      const body = `echo "$*" >> "$0.calls"; case "$*" in ${failsOn}) exit 1;; esac`;
      const folder = scripts({ python: body, ...tools });
      const { env } = process;
      t.after(() => (process.env = env));
      process.env = { PATH: folder };
      const python = path.join(folder, "python");
      const state = {
        python,
        missing: ["llama_cpp"],
        requirements: ["gguf", "llama-cpp-python<1"],
      };
      await installExtra(state, "file:///wheels", work);
      return readFileSync(`${python}.calls`, "utf8")
        .replace(/.*--no-input /g, "")
        .trim()
        .split("\n");
    }
    const FROM_SOURCE = "install llama-cpp-python<1";

    it("takes only the engine from its index, and needs no compiler", async (t) => {
      const made = await calls(t, "never", {});
      assert.deepEqual(
        made.filter((call) => call.includes("--index-url")),
        [
          "install --no-compile --only-binary llama-cpp-python --no-deps --index-url=file:///wheels llama-cpp-python<1",
        ],
      );
      assert.ok(!made.includes(FROM_SOURCE));
    });

    it("builds it when no wheel fits", async (t) => {
      assert.equal((await calls(t, "*--only-binary*")).at(-1), FROM_SOURCE);
    });

    it("removes a wheel that does not load, and builds", async (t) => {
      assert.deepEqual((await calls(t, "*llama_backend_init*")).slice(-2), [
        "uninstall --yes llama-cpp-python",
        FROM_SOURCE,
      ]);
    });

    it("names a missing compiler", async (t) => {
      await assert.rejects(
        calls(t, "*--only-binary*", {}),
        /needs a C\+\+ compiler.*build-essential/,
      );
    });
  },
);

describe("the extension's own environment", () => {
  function environment(pipBody: string) {
    const folder = scripts({ "burnish.whl": "first" });
    mkdirSync(path.join(folder, "environment/bin"), { recursive: true });
    writeFileSync(path.join(folder, "environment/bin/python"), `#!/bin/sh\n${pipBody}`, {
      mode: 0o755,
    });
    return { own: new OwnEnvironment(folder, folder), wheel: path.join(folder, "burnish.whl") };
  }

  it("notices that the extension carries another wheel", async () => {
    const { own, wheel } = environment("");
    await own.install("", work);
    assert.equal(await own.isOutdated(), false);
    writeFileSync(wheel, "second");
    assert.equal(await own.isOutdated(), true);
  });

  it("is not used after pip failed, and gives pip's reason", async () => {
    const { own } = environment(
      'case "$*" in *install*) echo "ERROR: disk full" >&2; exit 1;; esac',
    );
    await assert.rejects(own.install("", work), /pip failed: disk full/);
    assert.equal(own.program, undefined);
  });

  /** Hold the lock until a second installation has had to wait. Gives what ran, in order. */
  async function contend(whileWaiting: () => void, options: Partial<Work>, needed = () => true) {
    const { own } = environment("");
    const ran: string[] = [];
    let second: Promise<unknown> | undefined;
    await own.exclusively(work, async () => {
      await new Promise((report) => {
        const change = () => Promise.resolve(void ran.push("second"));
        second = own
          .exclusively({ ...work, ...options, report }, change, () => Promise.resolve(needed()))
          .catch((error: unknown) => ran.push((error as Error).name));
      });
      ran.push("first");
      whileWaiting();
    });
    await second;
    return ran;
  }

  it("waits for an installation that is under way", async () => {
    assert.deepEqual(await contend(() => undefined, {}), ["first", "second"]);
  });

  it("does not repeat what the other installation has done", async () => {
    let needed = true;
    assert.deepEqual(
      await contend(
        () => (needed = false),
        {},
        () => needed,
      ),
      ["first"],
    );
  });

  it("stops waiting when cancelled", async () => {
    const abort = new AbortController();
    assert.deepEqual(await contend(() => abort.abort(), { signal: abort.signal }), [
      "first",
      "AbortError",
    ]);
  });
});

describe("running a program", () => {
  it("ends its children too when cancelled", async () => {
    const abort = new AbortController();
    let child = 0;
    const onLine = (line: string) => {
      child = Number(line);
      abort.abort();
    };
    const script = "sh -c 'echo $$; exec sleep 600'; true";
    await assert.rejects(run("sh", ["-c", script], { signal: abort.signal, onLine }), {
      name: "AbortError",
    });
    await eventually(() => assert.equal(signal(child, 0), false));
  });

  it("gives the reason for a failure", async () => {
    const reason = async (script: string) => complaint(await run("sh", ["-c", script]));
    assert.equal(
      await reason("printf 'noise\\nburnish: no.\\n  Do this.\\n' >&2; exit 2"),
      "no.\n  Do this.",
    );
    assert.match(await reason("echo 'step 5' >&2; kill -KILL $$"), /^It was killed \(SIGKILL\)/);
    assert.equal(await reason("exit 3"), "It ended with status 3.");
    assert.match(complaint(await run("/no/program", [])), /Cannot run \/no\/program/);
  });
});
