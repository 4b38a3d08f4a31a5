/** The editor's part in a refactoring or a rewrite. The language server does the rest. */
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import { notify } from "./notices";

/** Selects a new function's name at its definition and its call, so that typing changes both. */
async function typeOver(uri: string, name: string): Promise<void> {
  const document = vscode.workspace.textDocuments.find((it) => it.uri.toString() === uri);
  if (!document) return;
  const words = document.getText().matchAll(/[\p{ID_Continue}]+/gu);
  const selections = [...words]
    .filter(([word]) => word === name)
    .map(({ index }) => [index, index + name.length].map((at) => document.positionAt(at)))
    .map(([start, end]) => new vscode.Selection(start as vscode.Position, end as vscode.Position));
  const [first] = selections;
  if (!first) return;
  const editor = await vscode.window.showTextDocument(document, { selection: first });
  editor.selections = selections;
}

export const namingMiddleware: Middleware = {
  executeCommand: (command, args: string[], next) =>
    command === "burnish.selectName"
      ? typeOver(args[0] ?? "", args[1] ?? "")
      : (next(command, args) as unknown),
};

export async function improveAtCursor(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.languageId !== "python") {
    notify("info", "Put the cursor on a finding in a Python file first.");
    return;
  }
  const place = [editor.document.uri.toString(), editor.selection.active.line];
  await vscode.commands.executeCommand("burnish.improve", ...place, "");
}
