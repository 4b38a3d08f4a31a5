/** Finding the `burnish` program. */
import { access, constants, lstat, stat } from "node:fs/promises";
import path from "node:path";
import type { Program } from "../programs";
import { placesOf } from "./platform";

const WORKSPACE = "${workspaceFolder}";

/**
 * Expand `~` and `${workspaceFolder}`, and anchor a relative path in the workspace. With no
 * workspace to use, a value that needs one counts as unset. `a/b` is a relative path in the name
 * of a program, but a hub id in the name of a model.
 */
export function expandPath(
  value: string,
  { home, workspace }: { home: string; workspace: string | undefined },
  namesProgram: boolean,
): string {
  if (/^~($|[/\\])/.test(value)) return path.join(home, value.slice(1));
  const relative =
    !path.isAbsolute(value) && (namesProgram ? /[/\\]/ : /^\.\.?[/\\]|\.gguf$/).test(value);
  if (!relative && !value.includes(WORKSPACE)) return value;
  if (workspace === undefined) return "";
  return path.resolve(workspace, value.split(WORKSPACE).join(workspace));
}

export async function findProgram(
  name: string,
  searchPath = process.env.PATH ?? "",
): Promise<string | null> {
  for (const place of placesOf(name, searchPath, process.platform)) {
    if (await isProgram(place, process.platform)) return place;
  }
  return null;
}

/** What the Microsoft Store puts on PATH is a kind of link that can be run, but not followed. */
export async function isProgram(file: string, platform: NodeJS.Platform): Promise<boolean> {
  try {
    if (platform === "win32") return !(await lstat(file)).isDirectory();
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

interface Places {
  setting: string;
  /** The program in the extension's own environment, if that was installed to the end. */
  own: Program | undefined;
  searchPath?: string;
}

/** The first of: the setting, the extension's own environment, PATH. A wrong setting is an error. */
export async function locateBurnish(
  { setting, own, searchPath }: Places,
  log: (line: string) => void,
): Promise<Program | undefined> {
  const places = [
    ["the setting burnish.path", setting],
    ["the extension's own environment", own?.file],
    ["PATH", "burnish"],
  ] as const;
  for (const [place, name] of places) {
    const found = name ? await findProgram(name, searchPath) : null;
    log(`Looked for burnish in ${place}: ${found ?? "not there"}`);
    if (found) return setting || found !== own?.file ? { file: found, args: [] } : own;
    if (setting) {
      throw new Error(
        `The setting burnish.path names ${setting}, which is not a program. Correct or clear it.`,
      );
    }
  }
  return undefined;
}
