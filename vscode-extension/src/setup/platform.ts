/** What an installation does on each system and GPU. Nothing here looks at the machine. */
import path from "node:path";

export interface Nvidia {
  /** The newest CUDA that the driver runs, such as 12.4. */
  cuda: number;
  /** The lowest compute capability among the cards, if the driver tells it. */
  capability: number | undefined;
}

export interface Machine {
  platform: NodeJS.Platform;
  arch: string;
  /** Absent without a card, and while the GPU is turned off. */
  nvidia?: Nvidia;
}

export interface PrebuiltEngine {
  /** Absent for the index that everything else comes from. */
  index?: string;
  /** CUDA's libraries, which the makers' wheels leave out. Empty for a build without CUDA. */
  cuda: string[];
}

const MAKERS_INDEX = "https://abetlen.github.io/llama-cpp-python/whl";

export function pythonIn(environment: string, platform: NodeJS.Platform): string {
  return platform === "win32"
    ? path.win32.join(environment, "Scripts", "python.exe")
    : path.posix.join(environment, "bin", "python");
}

/**
 * Where a program may be, and never in the working folder. Windows starts a .bat or .cmd, such as
 * a shim of pyenv, only through a shell, so only an .exe counts.
 */
export function placesOf(name: string, searchPath: string, platform: NodeJS.Platform): string[] {
  const paths = platform === "win32" ? path.win32 : path.posix;
  const file = platform === "win32" && !/\.exe$/i.test(name) ? `${name}.exe` : name;
  if (paths.isAbsolute(file)) return [file];
  return searchPath
    .split(paths.delimiter)
    .map((folder) => paths.join(folder.replace(/^"(.*)"$/, "$1"), file))
    .filter((place) => paths.isAbsolute(place));
}

/** Read what `nvidia-smi` prints by itself, and with `--query-gpu=compute_cap`. */
export function parseNvidia(banner: string, capabilities: string): Nvidia | undefined {
  const cuda = Number(/CUDA (?:UMD )?Version *: *(\d+\.\d)/.exec(banner)?.[1]);
  const listed = (capabilities.match(/^\d+\.\d+/gm) ?? []).map(Number);
  if (!cuda) return undefined;
  return { cuda, capability: listed.length > 0 ? Math.min(...listed) : undefined };
}

/** The engines to try, the best first. `setting` is that of `burnish.setup.engineIndex`. */
export function prebuiltEngines(machine: Machine, setting: string): PrebuiltEngine[] {
  if (setting === "none" || setting === "") return [{ cuda: [] }];
  const indexes = setting === "auto" ? buildsFor(machine).map((it) => `${MAKERS_INDEX}/${it}`) : [];
  return (setting === "auto" ? indexes : [setting]).map((index) => ({
    index,
    cuda: cudaLibraries(index),
  }));
}

function buildsFor({ platform, arch, nvidia }: Machine): string[] {
  // The makers' `cpu` wheel for Apple silicon has Metal too, and their `metal` one is often corrupt.
  if (platform === "darwin") return arch === "arm64" ? ["cpu", "metal"] : ["cpu"];
  if (!nvidia || arch !== "x64") return ["cpu"];
  const { cuda, capability = 6 } = nvidia;
  const fitting = {
    cu130: cuda >= 13 && capability >= 10,
    cu124: cuda >= 12.4 && capability >= 6,
    cu121: cuda >= 12 && cuda < 12.4 && capability >= 6,
    cu118: cuda >= 11.8 && cuda < 12 && capability >= 6,
    cpu: true,
  };
  return Object.entries(fitting).flatMap(([name, fits]) => (fits ? name : []));
}

function cudaLibraries(index: string): string[] {
  const major = Number(/\/cu(\d\d)\d\/?$/.exec(index)?.[1]);
  if (!major) return [];
  const version = major >= 13 ? `==${major}.*` : `-cu${major}`;
  return [`nvidia-cuda-runtime${version}`, `nvidia-cublas${version}`];
}

/**
 * uv's `--torch-backend`. PyPI's torch has no CUDA on Windows, and on Linux has gigabytes of it
 * whether there is a card or not.
 */
export function torchBackend({ platform, nvidia }: Machine): string | undefined {
  if (platform === "darwin") return undefined;
  return nvidia ? "auto" : "cpu";
}

/** The variables for compiling the engine, and a folder among them that is to be made and removed. */
export function sourceBuild(
  { platform, arch }: Machine,
  env: NodeJS.ProcessEnv,
  unique: string,
): { env: NodeJS.ProcessEnv; scratch?: string } {
  const metal = platform === "darwin" && arch === "x64" && "-DGGML_METAL=OFF";
  const CMAKE_ARGS = ["-DLLAVA_BUILD=OFF", metal, env.CMAKE_ARGS].filter(Boolean).join(" ");
  if (platform !== "win32") return { env: { CMAKE_ARGS } };
  // Under the user's profile, llama.cpp's longest paths pass Windows' limit of 260 characters.
  const scratch = `${env.SystemDrive ?? "C:"}\\b${unique}`;
  return { env: { CMAKE_ARGS, TEMP: scratch, TMP: scratch, UV_CACHE_DIR: scratch }, scratch };
}
