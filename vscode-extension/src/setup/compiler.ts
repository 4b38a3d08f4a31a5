/** Whether the engine can be compiled here, and how to get what is missing. */
import { run } from "../programs";
import { findProgram } from "./locate";

/** Throws, with the way to get one, unless there is a C++ compiler. */
export async function requireCompiler(whyNoWheel: string): Promise<void> {
  const way = await wayToCompiler();
  if (way) {
    throw new Error(
      `No prebuilt engine could be installed: ${whyNoWheel} Building one needs a C++ compiler. ` +
        `To get one, ${way}. Then run “Burnish: Install or Repair”. Scoring works without it.`,
    );
  }
}

async function wayToCompiler(): Promise<string | undefined> {
  if (process.platform === "darwin") {
    // macOS has a `c++` even without the tools: it only offers to install them.
    const { status } = await run("xcode-select", ["-p"]);
    return status === 0 ? undefined : "run `xcode-select --install`";
  }
  for (const name of [process.env.CXX, "c++", "g++", "clang++", "cl"]) {
    if (name && (await findProgram(name))) return undefined;
  }
  if (process.platform !== "win32") {
    return "run `sudo apt install build-essential` or `sudo dnf install gcc-c++`";
  }
  const vswhere = `${process.env["ProgramFiles(x86)"] ?? ""}\\Microsoft Visual Studio\\Installer\\vswhere.exe`;
  const tools = ["-products", "*", "-requires", "Microsoft.VisualStudio.Component.VC.Tools.*"];
  const { stdout } = await run(vswhere, [
    ...tools,
    "-requiresAny",
    "-property",
    "installationPath",
  ]);
  return stdout.trim()
    ? undefined
    : "install the Visual Studio Build Tools with their C++ workload";
}
