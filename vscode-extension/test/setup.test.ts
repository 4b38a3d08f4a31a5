/** Finding and installing, against scripts that stand in for Python, uv and the compiler. */
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, describe, it, type TestContext } from "node:test";
import { complaint, run } from "../src/programs";
import { OwnEnvironment } from "../src/setup/environment";
import { installEngine, installPackages, needsAnotherEngine } from "../src/setup/extras";
import { expandPath, locateBurnish } from "../src/setup/locate";
import type { Nvidia } from "../src/setup/platform";
import type { Work } from "../src/setup/uv";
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
  const locate = async (setting: string, file: string) =>
    (await locateBurnish({ setting, own: { file, args: [] }, searchPath }, work.log))?.file;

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

describe(
  "installing the engine",
  { skip: process.platform !== "linux" && "finds the compiler on PATH" },
  () => {
    const { env } = process;
    const CARD = { cuda: 12.6, capability: 8.6 };
    const state = {
      python: "",
      missing: ["llama_cpp"],
      requirements: ["torch<3", "llama-cpp-python<1"],
      cpuTorch: true,
    };

    /** A machine whose engine answers `device`, and whose uv fails for calls like `failing`. */
    function installation(t: TestContext, device: string, failing = /never/, nvidia?: Nvidia) {
      const folder = scripts({ python: `echo ${device}; test ${device} != broken`, "g++": "" });
      t.after(() => (process.env = env));
      process.env = { PATH: folder };
      const calls: string[] = [];
      const uv = (args: string[]) => {
        calls.push(args.slice(4).join(" "));
        return failing.test(args.join(" "))
          ? Promise.reject(new Error("no wheel."))
          : Promise.resolve();
      };
      const machine = { platform: process.platform, arch: "x64", nvidia };
      return { uv, python: path.join(folder, "python"), machine, work, calls };
    }

    async function sources(made: ReturnType<typeof installation>) {
      await installEngine(made, state, { setting: "auto", replace: true });
      const firsts = made.calls.filter((call) => call.includes("--reinstall-package"));
      return firsts.map((call) => /--no-deps .*whl\/(\w+)/.exec(call)?.[1] ?? "source");
    }

    it("gives a card the CUDA engine and its libraries, in place of the CPU's", async (t) => {
      assert.equal(await needsAnotherEngine(installation(t, "cpu", /never/, CARD), "auto"), true);
      const made = installation(t, "gpu", /never/, CARD);
      assert.deepEqual(await sources(made), ["cu124"]);
      assert.match(made.calls.at(-1) ?? "", /^(?!.*index).* nvidia-cublas-cu12/);
      assert.equal(await needsAnotherEngine(made, "auto"), false);
    });

    it("replaces an engine from an index that the user names, and no other", async (t) => {
      assert.equal(await needsAnotherEngine(installation(t, "cpu"), "/whl/vulkan"), true);
      assert.equal(await needsAnotherEngine(installation(t, "cpu"), "auto"), false);
    });

    it("goes back to the CPU's if CUDA finds no card", async (t) => {
      assert.deepEqual(await sources(installation(t, "cpu", /never/, CARD)), ["cu124", "cpu"]);
    });

    it("builds it when no wheel fits, or starts", async (t) => {
      assert.deepEqual(await sources(installation(t, "cpu", /only-binary/)), ["cpu", "source"]);
      assert.deepEqual(await sources(installation(t, "broken")), ["cpu", "source"]);
    });

    it("names why no wheel fits, and the missing compiler", async (t) => {
      const made = installation(t, "cpu", /only-binary/);
      process.env = { PATH: "" };
      await assert.rejects(sources(made), /no wheel\..*needs a C\+\+ compiler.*build-essential/);
    });

    it("gives a card a torch with CUDA, in place of one without", async (t) => {
      const made = installation(t, "gpu", /never/, CARD);
      await installPackages(made, state);
      assert.deepEqual(made.calls, ["torch<3 --reinstall-package torch --torch-backend auto"]);
    });
  },
);

describe("the extension's own environment", () => {
  function environment() {
    const folder = scripts({ "burnish.whl": "first" });
    mkdirSync(path.join(folder, "environment/bin"), { recursive: true });
    writeFileSync(path.join(folder, "environment/bin/python"), "#!/bin/sh\n", { mode: 0o755 });
    return { own: new OwnEnvironment(folder, folder), wheel: path.join(folder, "burnish.whl") };
  }

  it("notices that the extension carries another wheel", async () => {
    const { own, wheel } = environment();
    await own.install(() => Promise.resolve(), "", work);
    assert.equal(await own.isOutdated(), false);
    assert.deepEqual(own.program?.args, ["-P", "-m", "burnish"]);
    writeFileSync(wheel, "second");
    assert.equal(await own.isOutdated(), true);
  });

  it("is not used after uv failed", async () => {
    const { own } = environment();
    await assert.rejects(
      own.install(() => Promise.reject(new Error("full")), "", work),
      /full/,
    );
    assert.equal(own.program, undefined);
  });

  /** Hold the lock until a second installation has had to wait. Gives what ran, in order. */
  async function contend(whileWaiting: () => void, options: Partial<Work>, needed = () => true) {
    const { own } = environment();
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
