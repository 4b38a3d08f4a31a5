/** Adding the extras `serve` and `train` to the environment that a `burnish` program runs in. */
import { mkdir, realpath, rm } from "node:fs/promises";
import path from "node:path";
import { messageOf } from "../plainText";
import { complaint, type Program, run } from "../programs";
import { requireCompiler } from "./compiler";
import {
  type Machine,
  type PrebuiltEngine,
  prebuiltEngines,
  sourceBuild,
  torchBackend,
} from "./platform";
import type { Uv, Work } from "./uv";

export type Extra = "serve" | "train";

export interface ExtraState {
  python: string;
  /** The modules that are not installed. */
  missing: string[];
  requirements: string[];
  /** Whether the installed torch was built without CUDA. */
  cpuTorch: boolean;
}

export interface Installation {
  uv: Uv;
  python: string;
  machine: Machine;
  work: Work;
}

const ENGINE = "llama-cpp-python";

// uv is given the extra's requirements and never the name `burnish`, which it would look up online.
const DESCRIBE_EXTRA = `
import json, sys
from importlib.metadata import requires
from burnish.extras import has_cpu_torch, missing_modules

extra = sys.argv[1]
lines = [line.replace('"', "'") for line in requires("burnish")]
wanted = [line.split(";")[0] for line in lines if f"extra == '{extra}'" in line]
print(json.dumps(dict(missing=missing_modules(extra), requirements=wanted, cpuTorch=has_cpu_torch())))
`;
const START_ENGINE = `
from burnish_server.inference.device import engine_build
print("gpu" if engine_build().has_gpu else "cpu")
`;

/** Undefined if no Python beside the program has Burnish, as after `pip install --user`. */
export async function inspectExtra(
  { file, args }: Program,
  extra: Extra,
): Promise<ExtraState | undefined> {
  const name = process.platform === "win32" ? "python.exe" : "python";
  const python = args.length > 0 ? file : path.join(path.dirname(await realpath(file)), name);
  const { status, stdout } = await run(python, ["-I", "-c", DESCRIBE_EXTRA, extra]);
  return status === 0
    ? { python, ...(JSON.parse(stdout) as Omit<ExtraState, "python">) }
    : undefined;
}

/** All of an extra but the engine. A torch without CUDA is replaced where there is a card. */
export async function installPackages(
  { uv, python, machine, work }: Installation,
  { requirements, missing, cpuTorch }: ExtraState,
): Promise<void> {
  const wanted = requirements.filter((requirement) => !requirement.startsWith(ENGINE));
  const install = ["pip", "install", "--python", python, ...wanted];
  const lacksCuda = cpuTorch && machine.nvidia && wanted.some((it) => /^torch\b/.test(it));
  const backend = (missing.includes("torch") || lacksCuda) && torchBackend(machine);
  if (!backend) return uv(install);
  if (lacksCuda) install.push("--reinstall-package", "torch");
  try {
    await uv([...install, "--torch-backend", backend]);
  } catch (error) {
    work.signal.throwIfAborted();
    work.log(`PyTorch's own index failed, so the usual one is used: ${messageOf(error)}`);
    await uv(install);
  }
}

/** Whether the engine that is installed should give way to one from the index in `setting`. */
export async function needsAnotherEngine(
  { python, machine, work }: Omit<Installation, "uv">,
  setting: string,
): Promise<boolean> {
  const [best] = prebuiltEngines(machine, setting);
  const device = await startEngine(python, work).catch(() => undefined);
  work.signal.throwIfAborted();
  // Nothing tells which index an engine came from, so one that the user has named is always used.
  if (!device || (setting !== "auto" && best?.index)) return true;
  return device === "cpu" && Boolean(best?.cuda.length);
}

/** Install the first engine that starts here. Without `replace`, one that fits is kept. */
export async function installEngine(
  installation: Installation,
  { requirements }: ExtraState,
  { setting, replace }: { setting: string; replace: boolean },
): Promise<void> {
  const { uv, python, machine, work } = installation;
  const engine = requirements.filter((requirement) => requirement.startsWith(ENGINE));
  let fault = "";
  for (const prebuilt of prebuiltEngines(machine, setting)) {
    try {
      await installPrebuilt(installation, engine, prebuilt, replace || fault !== "");
      return;
    } catch (error) {
      work.signal.throwIfAborted();
      fault = messageOf(error);
      work.log(`That prebuilt engine does not fit: ${fault}`);
    }
  }
  await requireCompiler(fault);
  work.report({ message: "Compiling the engine, which takes several minutes" });
  const { env, scratch } = sourceBuild(machine, process.env, String(process.pid));
  if (scratch) await mkdir(scratch, { recursive: true });
  try {
    const anew = ["--reinstall-package", ENGINE, "--no-binary", ENGINE];
    await uv(["pip", "install", "--python", python, ...anew, ...engine], env);
  } finally {
    if (scratch) await rm(scratch, { recursive: true, force: true });
  }
}

async function installPrebuilt(
  { uv, python, work }: Installation,
  engine: string[],
  { index, cuda }: PrebuiltEngine,
  replace: boolean,
): Promise<void> {
  const install = ["pip", "install", "--python", python, "--only-binary", ENGINE];
  work.report({ message: "Looking for a prebuilt engine" });
  // Only this one package may come from the engine's index.
  await uv([
    ...[...install, "--no-deps", ...engine],
    ...(index ? ["--default-index", index] : []),
    ...(replace ? ["--reinstall-package", ENGINE] : []),
  ]);
  await uv([...install, ...engine, ...cuda]);
  // A wheel's tags do not say which C library, driver or CPU instructions it needs.
  if ((await startEngine(python, work)) === "cpu" && cuda.length > 0)
    throw new Error("its CUDA finds no GPU.");
}

async function startEngine(python: string, work: Work): Promise<string> {
  const finished = await run(python, ["-I", "-c", START_ENGINE], { signal: work.signal });
  if (finished.status !== 0) throw new Error(`it does not start here. ${complaint(finished)}`);
  return finished.stdout.trim();
}
