/** Tells the server of an edit that is discarded at its preview, which LSP has no message for. */
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import type { Connection } from "../server/connection";

const PREVIEW = "burnish.previewEdit";

type Previewed = vscode.CodeAction & { data?: { offer?: string; previewed?: boolean } };

/** VS Code says whether an edit was applied only to the one who applies it. */
export function reportingRefusals(connection: Connection): {
  middleware: Middleware;
  command: vscode.Disposable;
} {
  function asCommand(action: Previewed, document: vscode.TextDocument): vscode.CodeAction {
    const { edit, command, data, title } = action;
    if (!edit || !data?.previewed) return action;
    const { version } = document;
    const apply = async () => {
      if (document.version !== version) return;
      if (!(await vscode.workspace.applyEdit(edit))) {
        connection.send("burnish/refusedEdit", { offer: data.offer });
      } else if (command) {
        const given: unknown[] = command.arguments ?? [];
        await vscode.commands.executeCommand(command.command, ...given);
      }
    };
    const previewing = new vscode.CodeAction(title, action.kind);
    const { diagnostics, isPreferred } = action;
    const runs = { title, command: PREVIEW, arguments: [apply] };
    return Object.assign(previewing, { diagnostics, isPreferred, command: runs });
  }

  return {
    command: vscode.commands.registerCommand(PREVIEW, (apply: () => Promise<void>) => apply()),
    middleware: {
      resolveCodeAction: (action, token, next) =>
        action.command?.command === PREVIEW ? action : next(action, token),
      provideCodeActions: async (document, range, context, token, next) =>
        (await next(document, range, context, token))?.map((action) =>
          action instanceof vscode.CodeAction ? asCommand(action, document) : action,
        ),
    },
  };
}
