/** What is decided for each system and GPU, with that system's paths and outputs. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { it } from "node:test";
import { isProgram } from "../src/setup/locate";
import {
  type Machine,
  parseNvidia,
  placesOf,
  prebuiltEngines,
  pythonIn,
  sourceBuild,
  torchBackend,
} from "../src/setup/platform";
import { uvComplaint } from "../src/setup/uv";
import { uvWheel } from "../src/setup/uvDownload";

const WINDOWS: Machine = { platform: "win32", arch: "x64" };
const LINUX: Machine = { platform: "linux", arch: "x64" };
const MAC: Machine = { platform: "darwin", arch: "arm64" };
const INTEL_MAC: Machine = { platform: "darwin", arch: "x64" };
const withCard = (machine: Machine, cuda: number, capability?: number) => ({
  ...machine,
  nvidia: { cuda, capability },
});

it("looks for an .exe on Windows' PATH, and never in the working folder", () => {
  const apps = "C:\\Users\\Zoë\\AppData\\Local\\Microsoft\\WindowsApps";
  assert.deepEqual(placesOf("uv", `.;;"C:\\Program Files\\uv";${apps}\\`, "win32"), [
    "C:\\Program Files\\uv\\uv.exe",
    `${apps}\\uv.exe`,
  ]);
  assert.deepEqual(placesOf("D:\\env\\burnish.EXE", "", "win32"), ["D:\\env\\burnish.EXE"]);
  assert.deepEqual(placesOf("uv", "bin::/opt/homebrew/bin", "darwin"), ["/opt/homebrew/bin/uv"]);
  assert.equal(pythonIn("C:\\env", "win32"), "C:\\env\\Scripts\\python.exe");
});

it("takes the Store's alias, which cannot be followed, for a program on Windows", async (t) => {
  const folder = mkdtempSync(path.join(tmpdir(), "burnish-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const alias = path.join(folder, "python.exe");
  symlinkSync("nowhere", alias);
  const found = [isProgram(alias, "win32"), isProgram(alias, "linux"), isProgram(folder, "win32")];
  assert.deepEqual(await Promise.all(found), [true, false, false]);
});

it("reads the driver's CUDA and the oldest card from nvidia-smi", () => {
  const banner = "| NVIDIA-SMI 560.94   Driver Version: 560.94   CUDA Version: 12.6     |\r\n";
  assert.deepEqual(parseNvidia(banner, "8.6\r\n6.1\r\n"), { cuda: 12.6, capability: 6.1 });
  assert.equal(parseNvidia(banner, "Field is not valid.")?.capability, undefined);
  assert.equal(parseNvidia("NVIDIA-SMI has failed", ""), undefined);
});

it("tries the engines that fit, and ends with one for the CPU", () => {
  const builds = (machine: Machine) =>
    prebuiltEngines(machine, "auto").map(({ index }) => index?.split("/").at(-1));
  assert.deepEqual(builds(WINDOWS), ["cpu"]);
  assert.deepEqual(builds(withCard(WINDOWS, 13.1, 12)), ["cu130", "cu124", "cpu"]);
  assert.deepEqual(builds(withCard(LINUX, 13, 6.1)), ["cu124", "cpu"]);
  assert.deepEqual(builds(withCard(LINUX, 12.2)), ["cu121", "cpu"]);
  assert.deepEqual(builds(withCard(LINUX, 11.8, 7.5)), ["cu118", "cpu"]);
  assert.deepEqual(builds(withCard(LINUX, 12.4, 5.2)), ["cpu"]);
  assert.deepEqual(builds(MAC), ["cpu", "metal"]);
  assert.deepEqual(builds(INTEL_MAC), ["cpu"]);
});

it("brings CUDA's libraries with a CUDA engine, also from the user's own index", () => {
  const libraries = (index: string) => prebuiltEngines(LINUX, index)[0]?.cuda;
  assert.deepEqual(libraries("/whl/cu125/"), ["nvidia-cuda-runtime-cu12", "nvidia-cublas-cu12"]);
  assert.deepEqual(libraries("/whl/cu130"), ["nvidia-cuda-runtime==13.*", "nvidia-cublas==13.*"]);
  assert.deepEqual(libraries("/whl/vulkan"), []);
});

it("takes a torch with CUDA only for a card", () => {
  const machines = [withCard(WINDOWS, 12.6), LINUX, MAC];
  assert.deepEqual(machines.map(torchBackend), ["auto", "cpu", undefined]);
});

it("compiles in a short folder on Windows, and without Metal on an Intel Mac", () => {
  const { env, scratch } = sourceBuild(WINDOWS, { SystemDrive: "D:" }, "4242");
  assert.deepEqual([scratch, env.TEMP, env.TMP, env.UV_CACHE_DIR], Array(4).fill("D:\\b4242"));
  assert.match(sourceBuild(INTEL_MAC, {}, "").env.CMAKE_ARGS ?? "", /-DGGML_METAL=OFF/);
  assert.equal(sourceBuild(MAC, { CMAKE_ARGS: "-DX" }, "").env.CMAKE_ARGS, "-DLLAVA_BUILD=OFF -DX");
});

it("has a uv for each system, and says so if it has none", () => {
  assert.equal(uvWheel("win32", "x64").tag, "win_amd64");
  assert.equal(uvWheel("darwin", "arm64").tag, "macosx_11_0_arm64");
  assert.throws(() => uvWheel("freebsd", "x64"), /Install uv on PATH/);
});

it("says what to do about a file that Windows has locked", () => {
  const said = "Resolved 9\nerror: failed to remove `ruff.exe`: Access is denied. (os error 5)\n";
  assert.match(uvComplaint(said), /^uv failed: failed to remove .*Close the other VS Code windows/);
});
