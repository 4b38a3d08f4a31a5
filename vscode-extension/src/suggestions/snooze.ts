/** A pause in unasked suggestions. It belongs to the workspace, and outlasts a reload. */
import * as vscode from "vscode";
import { notify } from "../notices";
import { clockTime } from "../plainText";
import type { Connection } from "../server/connection";

const CHOICES = [
  { label: "5 minutes", minutes: 5 },
  { label: "30 minutes", minutes: 30 },
  { label: "2 hours", minutes: 120 },
  { label: "8 hours", minutes: 480 },
];
const MINUTE_MS = 60_000;
const END = "snoozeEnd";

export class Snooze {
  constructor(
    private readonly connection: Connection,
    private readonly memory: vscode.Memento,
  ) {
    // A new server knows nothing of the last one's snooze.
    connection.onState(() => {
      if (this.minutesLeft > 0) void this.tellServer().catch(() => undefined);
    });
  }

  get minutesLeft(): number {
    return Math.max(0, (this.memory.get(END, 0) - Date.now()) / MINUTE_MS);
  }

  async start(): Promise<void> {
    const chosen = await vscode.window.showQuickPick(CHOICES, { title: "Snooze suggestions for" });
    if (!chosen) return;
    const end = Date.now() + chosen.minutes * MINUTE_MS;
    await this.endAt(end);
    notify("info", `Suggestions are snoozed until ${clockTime(end)}.`, {
      "End the Snooze": "burnish.endSnooze",
    });
  }

  async end(): Promise<void> {
    const wasSnoozed = this.minutesLeft > 0;
    await this.endAt(0);
    notify("info", wasSnoozed ? "The snooze has ended." : "Suggestions were not snoozed.");
  }

  async endAt(moment: number): Promise<void> {
    await this.memory.update(END, moment);
    await this.tellServer();
  }

  private async tellServer(): Promise<void> {
    if (this.connection.state.kind === "running")
      await this.connection.request("burnish/snooze", { minutes: this.minutesLeft });
  }
}
