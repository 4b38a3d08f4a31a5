/** Tells the server where the cursor is, so that the model can read ahead. */
import * as vscode from "vscode";
import { isHistory } from "../documents";
import type { Connection } from "../server/connection";

export function reportCursor(connection: Connection): vscode.Disposable {
  function report(): void {
    const editor = vscode.window.activeTextEditor;
    const uri = editor?.document.uri.toString() ?? "";
    if (editor?.document.languageId !== "python" || isHistory(uri)) return;
    const { line, character } = editor.selection.active;
    connection.send("burnish/cursor", { uri, position: { line, character } });
  }

  return vscode.Disposable.from(
    connection.onState(report),
    vscode.window.onDidChangeActiveTextEditor(report),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) report();
    }),
  );
}
