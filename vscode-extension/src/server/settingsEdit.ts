/** The server's edit of a project's settings file, which has an effect only once it is saved. */
import * as vscode from "vscode";
import type { ApplyWorkspaceEditParams, Middleware } from "vscode-languageclient/node";

function targetOf({ edit }: ApplyWorkspaceEditParams): vscode.Uri {
  const [first] = edit.documentChanges ?? [];
  const created = first && "uri" in first ? first.uri : undefined;
  const changed = first && "textDocument" in first ? first.textDocument.uri : undefined;
  return vscode.Uri.parse(created ?? changed ?? Object.keys(edit.changes ?? {})[0] ?? "");
}

/** Saves the file after the edit, and again whenever undo or redo takes it across that edit. */
export class SettingsEdits implements vscode.Disposable {
  private readonly versions = new WeakMap<vscode.TextDocument, Set<string>>();
  private readonly subscription = vscode.workspace.onDidChangeTextDocument(
    ({ document, reason }) => {
      if (reason && this.versions.get(document)?.has(document.getText())) void document.save();
    },
  );

  readonly middleware: Middleware = {
    workspace: {
      handleApplyEdit: async (params, next) => {
        const uri = targetOf(params);
        if (!uri.path.endsWith(".toml")) {
          return next(params, new vscode.CancellationTokenSource().token);
        }
        const open = () => vscode.workspace.openTextDocument(uri);
        const old = await open().then(undefined, () => undefined);
        // The server made its edit for the text on disk.
        if (old?.isDirty) {
          return { applied: false, failureReason: `${uri.fsPath} has unsaved changes. Save it.` };
        }
        const before = old?.getText() ?? "";
        const result = await next(params, new vscode.CancellationTokenSource().token);
        if ("applied" in result && result.applied) {
          const document = await open();
          const known = this.versions.get(document) ?? new Set();
          this.versions.set(document, known.add(before).add(document.getText()));
          await document.save();
        }
        return result;
      },
    },
  };

  dispose(): void {
    this.subscription.dispose();
  }
}
