/** Asking for suggestions, asking about them, and turning them on and off. */
import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import { notify } from "../notices";
import { capitalised } from "../plainText";
import type { Connection } from "../server/connection";
import { changeSetting, setting } from "../settings";
import type { ActiveFile } from "./activeFile";
import type { Snooze } from "./snooze";

export class SuggestionControls {
  constructor(
    private readonly connection: Connection,
    private readonly answers: { wasSilent: boolean },
    private readonly activeFile: ActiveFile,
    private readonly snooze: Snooze,
    private readonly jobs: Jobs,
  ) {}

  async turnOn(): Promise<void> {
    await this.snooze.endAt(0);
    await changeSetting("burnish", "suggestions.enabled", true);
    notify("info", "Suggestions are on.");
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
    } else if (this.jobs.progress("engine")) {
      notify("info", "The engine and its model are being set up. Suggestions start after that.");
    } else if (
      !vscode.workspace.getConfiguration("editor", document).get<boolean>("inlineSuggest.enabled")
    ) {
      notify(
        "info",
        "The setting editor.inlineSuggest.enabled is off, so VS Code does not ask for suggestions.",
      );
    } else {
      const uri = document?.uri.toString();
      const { reason } = await this.connection.request<{ reason: string }>(
        "burnish/whyNoSuggestion",
        { uri },
      );
      notify("info", capitalised(reason), await this.remedy());
    }
  }

  private async remedy(): Promise<Record<string, string>> {
    if (this.connection.status?.missingExtra) return { Install: "burnish.installEngine" };
    if (this.snooze.minutesLeft > 0) return { "End the Snooze": "burnish.endSnooze" };
    const isExcluded = (await this.activeFile.refresh())?.excludedBy.length;
    return isExcluded ? { "Stop Excluding": "burnish.includeFiles" } : {};
  }
}

export async function turnSuggestionsOff(): Promise<void> {
  await changeSetting("burnish", "suggestions.enabled", false);
  notify("info", "Suggestions are off, and nothing is recorded.", {
    "Turn On": "burnish.turnSuggestionsOn",
  });
}
