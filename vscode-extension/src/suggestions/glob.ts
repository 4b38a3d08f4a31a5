/**
 * The pattern, in the syntax of `.gitignore`, for one file. `name` is relative to its workspace
 * folder or, outside the workspace, absolute.
 */
export function globFor(name: string, platform = process.platform): string {
  const slashed = platform === "win32" ? name.replace(/^[a-z]:/i, "").replaceAll("\\", "/") : name;
  const escaped = slashed.replace(/[*?[\]\\]|^[#!]/g, "\\$&");
  // Without a slash it would match that name in every folder.
  return escaped.includes("/") ? escaped : `/${escaped}`;
}

/** The pattern for one file of one workspace folder. The server takes the folder's part as it is. */
export function globUnder(folder: string, name: string, platform = process.platform): string {
  const top = platform === "win32" ? folder.replaceAll("\\", "/") : folder;
  return `${top}/${globFor(name, platform).replace(/^\//, "")}`;
}
