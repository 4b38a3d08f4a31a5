/** Notifications, and commands whose failures become one. */
import * as vscode from "vscode";
import { messageOf, withoutLinks } from "./plainText";

/** Button labels, each with the command or the function that it runs. */
type Buttons = Record<string, string | (() => unknown)>;

const ONE_LINE = 50;
const SHOW = {
  info: "showInformationMessage",
  warning: "showWarningMessage",
  error: "showErrorMessage",
} as const;

export type Level = keyof typeof SHOW;

export function notify(level: Level, text: string, buttons: Buttons = {}): void {
  const labels = Object.keys(buttons);
  // Without a button, VS Code shows only the first line.
  if (labels.length === 0 && text.length > ONE_LINE) labels.push("OK");
  void vscode.window[SHOW[level]](withoutLinks(text), ...labels).then((label) => {
    const action = label ? buttons[label] : undefined;
    if (typeof action === "string") void vscode.commands.executeCommand(action);
    else if (action) void reportingFailure(action);
  });
}

/** Ask before something large or final, in a dialog with one button beside Cancel. */
export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  return (
    (await vscode.window.showWarningMessage(question, { modal: true, detail }, button)) === button
  );
}

/** Run `action`. A failure is shown with its message, and a cancellation is not a failure. */
export async function reportingFailure(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    if (error instanceof Error && error.name === "AbortError") return;
    notify("error", messageOf(error), { "Show Log": "burnish.showLog" });
  }
}

export function registerCommands(
  log: vscode.LogOutputChannel,
  actions: Record<string, (...args: never[]) => unknown>,
): vscode.Disposable {
  return vscode.Disposable.from(
    ...Object.entries(actions).map(([name, action]) =>
      vscode.commands.registerCommand(`burnish.${name}`, (...args: never[]) => {
        log.info(`Command burnish.${name}`);
        return reportingFailure(() => action(...args));
      }),
    ),
  );
}
