/** What to ask before training on a project's commits. */
import * as vscode from "vscode";
import { withoutIcons } from "../plainText";

const TITLE = "Learn from This Project's History";
const AUTHORS = [
  { label: "My commits", detail: "Learn how you write.", flags: [] },
  {
    label: "All authors' commits",
    detail: "Learn how the project is written. There is more to learn from.",
    flags: ["--all-authors"],
  },
];

/** The arguments of `burnish train`, or undefined if the user backs out. */
export async function askAboutHistory(): Promise<string[] | undefined> {
  const folders = (vscode.workspace.workspaceFolders ?? [])
    .filter(({ uri }) => uri.scheme === "file")
    .map(({ name, uri }) => ({ label: withoutIcons(name), path: uri.fsPath }))
    .map((folder) => ({ ...folder, description: withoutIcons(folder.path) }));
  if (folders.length === 0) {
    throw new Error("There is no project to learn from. Open the folder of a git repository.");
  }
  const ask = <Item extends vscode.QuickPickItem>(items: Item[], placeHolder: string) =>
    vscode.window.showQuickPick(items, { title: TITLE, placeHolder });
  const folder = folders.length > 1 ? await ask(folders, "Which project?") : folders[0];
  if (!folder) return undefined;
  const authors = await ask(AUTHORS, "Whose commits?");
  return authors && ["--mine", folder.path, ...authors.flags];
}
