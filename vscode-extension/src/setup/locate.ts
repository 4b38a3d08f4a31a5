/** Finding the `burnish` program. */
import path from "node:path";
import which from "which";

const WORKSPACE = "${workspaceFolder}";

/**
 * Expand `~` and `${workspaceFolder}`, and anchor a relative path in the workspace. With no
 * workspace to use, a value that needs one counts as unset. `a/b` is a relative path in the name
 * of a program, but a hub id in the name of a model.
 */
export function expandPath(
  value: string,
  { home, workspace }: { home: string; workspace: string | undefined },
  isProgram: boolean,
): string {
  if (/^~($|[/\\])/.test(value)) return path.join(home, value.slice(1));
  const relative =
    !path.isAbsolute(value) && (isProgram ? /[/\\]/ : /^\.\.?[/\\]|\.gguf$/).test(value);
  if (!relative && !value.includes(WORKSPACE)) return value;
  if (workspace === undefined) return "";
  return path.resolve(workspace, value.split(WORKSPACE).join(workspace));
}

/** Unlike `which` alone, it never looks in the working folder. */
export async function findProgram(
  name: string,
  searchPath = process.env.PATH ?? "",
): Promise<string | null> {
  const places = path.isAbsolute(name)
    ? [name]
    : searchPath.split(path.delimiter).map((folder) => path.join(folder, name));
  for (const place of places.filter((each) => path.isAbsolute(each))) {
    // Windows starts a .bat or .cmd, such as a shim of pyenv, only through a shell.
    const found = await which(place, { nothrow: true, pathExt: ".EXE" });
    if (found) return found;
  }
  return null;
}

interface Places {
  setting: string;
  /** The program in the extension's own environment, if that was installed to the end. */
  own: string | undefined;
  searchPath?: string;
}

/** The first of: the setting, the extension's own environment, PATH. A wrong setting is an error. */
export async function locateBurnish(
  { setting, own, searchPath }: Places,
  log: (line: string) => void,
): Promise<string | undefined> {
  const places = [
    ["the setting burnish.path", setting],
    ["the extension's own environment", own],
    ["PATH", "burnish"],
  ] as const;
  for (const [place, name] of places) {
    const found = name ? await findProgram(name, searchPath) : null;
    log(`Looked for burnish in ${place}: ${found ?? "not there"}`);
    if (found) return path.resolve(found);
    if (setting) {
      throw new Error(
        `The setting burnish.path names ${setting}, which is not a program. Correct or clear it.`,
      );
    }
  }
  return undefined;
}
