/** Which of the open documents Burnish looks at. */
import * as vscode from "vscode";

/** Old versions of a file, as in the left half of a diff. They are not the user's code now. */
const HISTORY = /^(git|gitlens|hg|svn|pr|review|vscode-local-history):/;

/** Lock and requirements files. The server must take each of these names for one, not for Python. */
export const DEPENDENCY_FILES = [
  "**/{uv.lock,poetry.lock,pdm.lock,Pipfile.lock,pylock.toml,pylock.*.toml,*.py.lock}",
  "**/{requirements,constraints}.{txt,in,lock}",
  "**/{requirements,constraints}[-_.]*.{txt,in,lock}",
  "**/*[-_.]{requirements,constraints}.{txt,in}",
  "**/requirements/*.{txt,in}",
].map((pattern) => ({ scheme: "file", pattern }));

export function isHistory(uri: string): boolean {
  return HISTORY.test(uri);
}

/** The active Python file, or notebook with Python in it. */
export function scoredUri(): vscode.Uri | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (document?.languageId === "python" && document.uri.scheme !== "vscode-notebook-cell") {
    return document.uri;
  }
  const notebook = vscode.window.activeNotebookEditor?.notebook;
  return notebook?.getCells().some((cell) => cell.document.languageId === "python")
    ? notebook.uri
    : undefined;
}
