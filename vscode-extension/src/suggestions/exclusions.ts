/** Keeping files away from suggestions, and letting them back. */
import * as vscode from "vscode";
import { scoredUri } from "../documents";
import { notify } from "../notices";
import { withoutIcons } from "../plainText";
import { exclusionsIn } from "../settings";
import type { ActiveFile } from "./activeFile";
import { globFor, globUnder } from "./glob";

const { Global, Workspace } = vscode.ConfigurationTarget;

export async function excludeFiles(): Promise<void> {
  const uri = scoredUri();
  const typed = await vscode.window.showInputBox({
    title: "Exclude files from suggestions",
    prompt:
      "A glob, such as secrets/** or *_keys.py. Matching files are not recorded or used as context.",
    value: uri && patternFor(uri),
  });
  const glob = typed?.trim();
  if (!glob) return;
  const target = vscode.workspace.workspaceFolders?.length ? Workspace : Global;
  await write(target, [...new Set([...exclusionsIn(target), glob])]);
  const where = target === Workspace ? "in this workspace" : "in any workspace";
  notify("info", `${glob} gets no suggestions ${where}, and is not recorded.`, {
    Undo: () => include(target, glob),
  });
}

export async function includeFiles(activeFile: ActiveFile): Promise<void> {
  const here = (await activeFile.refresh())?.excludedBy ?? [];
  const choices = [Workspace, Global]
    .flatMap((target) => exclusionsIn(target).map((glob) => ({ target, glob })))
    .sort((a, b) => Number(here.includes(b.glob)) - Number(here.includes(a.glob)))
    .map((choice) => ({
      ...choice,
      label: withoutIcons(choice.glob),
      description:
        (choice.target === Workspace ? "this workspace" : "your settings") +
        (here.includes(choice.glob) ? " · matches this file" : ""),
    }));
  if (choices.length === 0) {
    notify("info", "No files are excluded from suggestions.");
    return;
  }
  const chosen = await vscode.window.showQuickPick(choices, { title: "Stop excluding" });
  if (chosen) await include(chosen.target, chosen.glob);
}

async function include(target: vscode.ConfigurationTarget, glob: string): Promise<void> {
  await write(
    target,
    exclusionsIn(target).filter((each) => each !== glob),
  );
  notify("info", `${glob} is no longer excluded.`, {
    Undo: () => write(target, [...exclusionsIn(target), glob]),
  });
}

async function write(target: vscode.ConfigurationTarget, globs: string[]): Promise<void> {
  const value = globs.length > 0 ? globs : undefined;
  await vscode.workspace.getConfiguration("burnish").update("suggestions.exclude", value, target);
}

/** With several folders, a path from the top of one would match in each of them. */
function patternFor(uri: vscode.Uri): string {
  const name = vscode.workspace.asRelativePath(uri, false);
  const folder = vscode.workspace.getWorkspaceFolder(uri);
  const hasSeveral = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return folder && hasSeveral ? globUnder(folder.uri.fsPath, name) : globFor(name);
}
