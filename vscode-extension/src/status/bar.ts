/** The two status bar items: the active file's score, and the model's state. */
import * as vscode from "vscode";
import { scoredUri } from "../documents";
import type { Jobs } from "../jobs";
import type { FileScore } from "../protocol";
import type { Connection } from "../server/connection";
import type { ActiveFile } from "../suggestions/activeFile";
import { type Label, modelLabel, scoreLabel } from "./labels";

export function showStatusBar(
  connection: Connection,
  jobs: Jobs,
  activeFile: ActiveFile,
): vscode.Disposable {
  const scores = new Map<string, FileScore>();
  const scoreItem = createItem("burnish.score", "Burnish Score", 101.2);
  const modelItem = createItem("burnish.model", "Burnish Model", 101.1);

  function update(): void {
    const uri = scoredUri();
    const { state, status } = connection;
    const installing = jobs.progress("engine") !== undefined;
    show(scoreItem, uri && scoreLabel(state, scores.get(uri.toString())));
    show(modelItem, uri && status && modelLabel(status, installing, activeFile.status));
  }

  update();
  return vscode.Disposable.from(
    scoreItem,
    modelItem,
    connection.onScore((score) => {
      scores.set(score.uri, score);
      update();
    }),
    connection.onState(({ kind }) => {
      if (kind !== "running") scores.clear();
      update();
    }),
    connection.onStatus(update),
    jobs.onChange(update),
    activeFile.onChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeActiveNotebookEditor(update),
    // A change of language closes the document and opens it again.
    vscode.workspace.onDidOpenTextDocument(update),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => scores.delete(uri.toString())),
    vscode.workspace.onDidCloseNotebookDocument(({ uri }) => scores.delete(uri.toString())),
  );
}

function createItem(id: string, name: string, priority: number): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Right, priority);
  item.name = name;
  item.command = "burnish.showMenu";
  return item;
}

function show(item: vscode.StatusBarItem, label: Label | undefined): void {
  if (!label) {
    item.hide();
    return;
  }
  const { text, tooltip, tone } = label;
  item.text = text;
  item.tooltip = tooltip;
  item.color = tone === "dim" ? new vscode.ThemeColor("disabledForeground") : undefined;
  item.backgroundColor =
    tone === "warning" || tone === "error"
      ? new vscode.ThemeColor(`statusBarItem.${tone}Background`)
      : undefined;
  item.show();
}
