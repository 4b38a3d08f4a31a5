/** The menu behind the status bar. */
import * as vscode from "vscode";
import { withoutIcons } from "../plainText";
import type { FileStatus, ModelStatus } from "../protocol";
import type { Connection } from "../server/connection";
import { describeServer } from "../server/state";
import { setting } from "../settings";

interface Entry extends vscode.QuickPickItem {
  command?: string;
  argument?: string;
}

const SEPARATOR: Entry = { label: "", kind: vscode.QuickPickItemKind.Separator };

export async function showMenu(
  connection: Connection,
  file: FileStatus | undefined,
): Promise<void> {
  const { state, status } = connection;
  const entries: Entry[] = [
    ...(state.kind === "running" ? suggestionEntries(status, file) : []),
    ...(state.kind === "missing" || state.kind === "failed"
      ? [{ label: "$(cloud-download) Install or repair Burnish", command: "burnish.install" }]
      : []),
    SEPARATOR,
    { label: "$(graph) Open the Burnish view", command: "burnish.overview.focus" },
    {
      label: "$(gear) Settings",
      command: "workbench.action.openSettings",
      argument: "@ext:burnish.burnish",
    },
    { label: "$(pulse) Doctor", description: "check each part", command: "burnish.doctor" },
    { label: "$(output) Show the log", command: "burnish.showLog" },
    { label: "$(refresh) Restart", command: "burnish.restart" },
  ];
  const placeHolder = withoutIcons(status?.detail || describeServer(state));
  const chosen = await vscode.window.showQuickPick(entries, { title: "Burnish", placeHolder });
  // A click leaves the focus in the status bar, where neither ghost text nor typing works.
  await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
  if (chosen?.command)
    await vscode.commands.executeCommand(
      chosen.command,
      ...(chosen.argument ? [chosen.argument] : []),
    );
}

function suggestionEntries(status: ModelStatus | undefined, file: FileStatus | undefined): Entry[] {
  if (!setting("suggestions.enabled")) {
    return [{ label: "$(sparkle) Turn suggestions on", command: "burnish.turnSuggestionsOn" }];
  }
  return [
    status?.missingExtra
      ? {
          label: "$(cloud-download) Install the suggestion engine",
          command: "burnish.installEngine",
        }
      : { label: "$(sparkle) Suggest here", command: "burnish.suggest" },
    { label: "$(question) Why no suggestion?", command: "burnish.whyNoSuggestion" },
    status?.snoozedUntil
      ? { label: "$(bell) End the snooze", command: "burnish.endSnooze" }
      : { label: "$(bell-slash) Snooze suggestions…", command: "burnish.snooze" },
    file?.excludedBy.length
      ? { label: "$(exclude) Stop excluding this file…", command: "burnish.includeFiles" }
      : { label: "$(exclude) Exclude files from suggestions…", command: "burnish.excludeFiles" },
    { label: "$(circle-slash) Turn suggestions off", command: "burnish.turnSuggestionsOff" },
  ];
}
