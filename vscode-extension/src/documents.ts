/** Which of the open documents Burnish looks at. */
import * as vscode from "vscode";

/** Old versions of a file, as in the left half of a diff. They are not the user's code now. */
const HISTORY = /^(git|gitlens|hg|svn|pr|review|vscode-local-history):/;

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
