/** Adding the extras `serve` and `train` to the environment that a `burnish` program runs in. */
import { realpath } from "node:fs/promises";
import path from "node:path";
import { messageOf } from "../plainText";
import { run } from "../programs";
import { pip, type Work } from "./pip";
import { requireCompiler } from "./prerequisites";

export type Extra = "serve" | "train";

export interface ExtraState {
  python: string;
  /** The modules that are not installed. */
  missing: string[];
  requirements: string[];
}

const ENGINE = "llama-cpp-python";
const MAKERS_INDEX = "https://abetlen.github.io/llama-cpp-python/whl";

// pip is given the extra's requirements and never the name `burnish`, which it could look up online.
const DESCRIBE_EXTRA = `
import json, sys
from importlib.metadata import requires
from burnish.extras import missing_modules

extra = sys.argv[1]
lines = [line.replace('"', "'") for line in requires("burnish")]
wanted = [line.split(";")[0] for line in lines if f"extra == '{extra}'" in line]
print(json.dumps({"missing": missing_modules(extra), "requirements": wanted}))
`;

/** Undefined if no Python beside the program has Burnish, as after `pip install --user`. */
export async function inspectExtra(program: string, extra: Extra): Promise<ExtraState | undefined> {
  const name = process.platform === "win32" ? "python.exe" : "python";
  const python = path.join(path.dirname(await realpath(program)), name);
  const { status, stdout } = await run(python, ["-I", "-c", DESCRIBE_EXTRA, extra]);
  return status === 0
    ? { python, ...(JSON.parse(stdout) as Omit<ExtraState, "python">) }
    : undefined;
}

/** An engine that is there may be the user's own build, so it is replaced only if asked. */
export async function installExtra(
  { python, missing, requirements }: ExtraState,
  engineIndex: string,
  work: Work,
  updateEngine = false,
): Promise<void> {
  const isEngine = (requirement: string) => requirement.startsWith(ENGINE);
  const install = (args: string[], env?: NodeJS.ProcessEnv) =>
    pip(python, ["install", "--no-compile", ...args], work, env);

  await install(requirements.filter((requirement) => !isEngine(requirement)));
  if (!missing.includes("llama_cpp") && !updateEngine) return;
  const engine = requirements.filter(isEngine);
  try {
    work.report({ message: "Looking for a prebuilt engine" });
    // Only this one package may come from the engine's index.
    await install(["--only-binary", ENGINE, "--no-deps", ...indexOptions(engineIndex), ...engine]);
    await install(engine);
    await requireThatEngineLoads(python, work);
  } catch (error) {
    work.signal.throwIfAborted();
    work.log(`No prebuilt engine fits: ${messageOf(error)}`);
    await requireCompiler();
    const building = () =>
      work.report({ message: "Compiling the engine, which takes several minutes" });
    await pip(
      python,
      ["install", ...engine],
      { ...work, report: building },
      {
        CMAKE_ARGS: `-DLLAVA_BUILD=OFF ${process.env.CMAKE_ARGS ?? ""}`,
      },
    );
  }
}

function indexOptions(index: string): string[] {
  if (index === "none" || index === "") return [];
  const appleSilicon = process.platform === "darwin" && process.arch === "arm64";
  const url = index === "auto" ? `${MAKERS_INDEX}/${appleSilicon ? "metal" : "cpu"}` : index;
  return [`--index-url=${url}`];
}

/** A wheel's tags do not say which C library or CPU instructions it needs, so try it. */
async function requireThatEngineLoads(python: string, work: Work): Promise<void> {
  const start = "import llama_cpp; llama_cpp.llama_backend_init()";
  const { status, stderr } = await run(python, ["-I", "-c", start], work);
  if (status === 0) return;
  await pip(python, ["uninstall", "--yes", ENGINE], work);
  throw new Error(`it does not load here. ${stderr}`);
}
