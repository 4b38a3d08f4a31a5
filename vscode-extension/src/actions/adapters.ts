/** Choosing which adapter is served. Each choice can be taken back. */
import * as vscode from "vscode";
import { notify } from "../notices";
import { withoutIcons } from "../plainText";
import type { Learning } from "../protocol";
import type { Connection } from "../server/connection";
import type { CommandLine } from "./commandLine";

const BARE = "none";

export class Adapters {
  private changing = false;

  constructor(
    private readonly commandLine: CommandLine,
    private readonly connection: Connection,
  ) {}

  /** `shown` is the adapter that the view had as active. If another is by now, nothing changes. */
  rollBack(shown?: string): Promise<void> {
    return this.change((_, active) => Promise.resolve(["rollback", "--from", shown ?? active]));
  }

  use(id?: string): Promise<void> {
    return this.change(async (learning) => {
      const chosen = id ?? (await pick(learning));
      return chosen ? ["use", chosen] : undefined;
    });
  }

  private async change(
    command: (learning: Learning, active: string) => Promise<string[] | undefined>,
  ): Promise<void> {
    if (this.changing) return;
    this.changing = true;
    try {
      const learning = await this.connection.overview("learning");
      const active = learning.serving?.adapter ?? BARE;
      const args = await command(learning, active);
      if (!args) return;
      const env = learning.serving ? { BURNISH_MODEL: learning.serving.model } : {};
      const said = await this.commandLine.result(["adapters", ...args], env);
      notify("info", said, { Undo: () => this.use(active) });
    } finally {
      this.changing = false;
    }
  }
}

async function pick({ adapters, serving }: Learning): Promise<string | undefined> {
  const fitting = adapters.filter(({ base }) => !serving || base === serving.model);
  const choices = [
    ...fitting.map(({ id, active, verdict }) => ({
      id,
      label: id,
      description: active ? "active" : undefined,
      detail: withoutIcons(verdict ?? ""),
    })),
    { id: BARE, label: "The base model" },
  ];
  return (await vscode.window.showQuickPick(choices, { title: "Suggest with" }))?.id;
}
