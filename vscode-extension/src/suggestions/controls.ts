/** Asking for suggestions, asking about them, and keeping them away. */
import * as vscode from "vscode";
import { scoredUri } from "../documents";
import { notify } from "../notices";
import { capitalised } from "../plainText";
import type { Connection } from "../server/connection";
import { changeSetting, setting } from "../settings";
import { globFor } from "./glob";

const SNOOZES = [
  { label: "5 minutes", minutes: 5 },
  { label: "30 minutes", minutes: 30 },
  { label: "2 hours", minutes: 120 },
  { label: "8 hours", minutes: 480 },
];
const MINUTE_MS = 60_000;

export class SuggestionControls {
  private snoozeEnd = 0;

  constructor(
    private readonly connection: Connection,
    private readonly answers: { wasSilent: boolean },
  ) {
    // A new server knows nothing of the last one's snooze.
    connection.onState(({ kind }) => {
      if (kind === "running" && this.snoozed) {
        void this.snoozeFor(Math.ceil((this.snoozeEnd - Date.now()) / MINUTE_MS)).catch(
          () => undefined,
        );
      }
    });
  }

  get snoozed(): boolean {
    return Date.now() < this.snoozeEnd;
  }

  async snooze(): Promise<void> {
    const chosen = await vscode.window.showQuickPick(SNOOZES, { title: "Snooze suggestions for" });
    if (chosen) await this.snoozeFor(chosen.minutes);
  }

  async snoozeFor(minutes: number): Promise<void> {
    await this.connection.request("burnish/snooze", { minutes });
    this.snoozeEnd = Date.now() + minutes * MINUTE_MS;
  }

  /** A request by hand is never met with silence: if there is no suggestion, say why. */
  async suggest(): Promise<void> {
    await vscode.commands.executeCommand("editor.action.inlineSuggest.trigger");
    const wasAsked =
      this.connection.state.kind === "running" &&
      vscode.window.activeTextEditor?.document.languageId === "python";
    if (!wasAsked || this.answers.wasSilent) await this.explainSilence();
  }

  async explainSilence(): Promise<void> {
    const document = vscode.window.activeTextEditor?.document;
    if (document && document.languageId !== "python") {
      notify(
        "info",
        "Burnish suggests only in Python, and VS Code does not take this file for Python.",
      );
    } else if (!setting("suggestions.enabled")) {
      notify("info", "Suggestions are turned off.", { "Turn On": "burnish.turnSuggestionsOn" });
    } else if (
      !vscode.workspace.getConfiguration("editor", document).get<boolean>("inlineSuggest.enabled")
    ) {
      notify(
        "info",
        "The setting editor.inlineSuggest.enabled is off, so VS Code does not ask for suggestions.",
      );
    } else {
      const { reason } = await this.connection.request<{ reason: string }>(
        "burnish/whyNoSuggestion",
      );
      notify(
        "info",
        capitalised(reason),
        this.connection.status?.missingExtra ? { Install: "burnish.installEngine" } : {},
      );
    }
  }
}

export function turnSuggestions(on: boolean): Promise<void> {
  return changeSetting("burnish", "suggestions.enabled", on);
}

export async function excludeFiles(): Promise<void> {
  const uri = scoredUri();
  const glob = await vscode.window.showInputBox({
    title: "Exclude files from suggestions",
    prompt:
      "A glob, such as secrets/** or *_keys.py. Matching files are not recorded or used as context.",
    value: uri && globFor(vscode.workspace.asRelativePath(uri, false)),
  });
  if (!glob?.trim()) return;
  await changeSetting("burnish", "suggestions.exclude", [
    ...new Set([...setting("suggestions.exclude"), glob.trim()]),
  ]);
}
