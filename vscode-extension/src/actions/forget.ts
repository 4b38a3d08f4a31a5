/** Erasing records: choosing which, and confirming it. */
import * as vscode from "vscode";
import { scoredUri } from "../documents";
import { confirm, notify } from "../notices";
import { withoutIcons } from "../plainText";
import type { CommandLine } from "./commandLine";

interface Choice extends vscode.QuickPickItem {
  args: string[];
}

export async function forget(commandLine: CommandLine): Promise<void> {
  const byPath = (label: string, uri: vscode.Uri | undefined): Choice[] =>
    uri?.scheme === "file"
      ? [{ label, description: withoutIcons(uri.fsPath), args: [uri.fsPath] }]
      : [];
  const choices: Choice[] = [
    ...byPath("The records of this file", scoredUri()),
    ...(vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) =>
      byPath("The records of this folder", uri),
    ),
    { label: "Records older than 30 days", args: ["--older-than", "30d"] },
    { label: "All records", args: ["--all"] },
  ];
  const chosen = await vscode.window.showQuickPick(choices, { title: "Forget" });
  if (!chosen) return;
  const detail = `${chosen.description ?? ""}\nThis cannot be undone. Adapters keep what they have learned.`;
  if (await confirm(`Forget ${chosen.label.toLowerCase()}?`, detail.trim(), "Forget")) {
    notify("info", await commandLine.result(["feedback", "forget", "--yes", ...chosen.args]));
  }
}
