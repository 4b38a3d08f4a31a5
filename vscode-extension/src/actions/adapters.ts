/** Choosing which adapter is served. Each choice can be taken back. */
import * as vscode from "vscode";
import { notify } from "../notices";
import { withoutIcons } from "../plainText";
import type { Learning } from "../protocol";
import type { Connection } from "../server/connection";
import type { CommandLine } from "./commandLine";

const BARE = "none";

/** Arguments of `burnish adapters`, and those that take it back. */
interface Change {
  args: string[];
  undo?: string[];
}

export class Adapters {
  private changing = false;

  constructor(
    private readonly commandLine: CommandLine,
    private readonly connection: Connection,
  ) {}

  /** `shown` is the last choice as the view had it. If another is by now, nothing changes. */
  rollBack(shown?: string): Promise<void> {
    return this.change(({ serving }) => {
      const last = serving?.rollback?.from ?? BARE;
      const undo = useIn(last, serving?.rollback?.projects);
      return Promise.resolve({ args: ["rollback", "--from", shown ?? last], undo });
    });
  }

  use(id?: string): Promise<void> {
    return this.change(async (learning) => {
      const chosen = id ?? (await pick(learning));
      if (!chosen) return undefined;
      const isNew = chosen !== (learning.serving?.adapter ?? BARE);
      const undo = isNew ? ["rollback", "--from", chosen] : undefined;
      return { args: useIn(chosen, learning.serving?.projects), undo };
    });
  }

  private async change(plan: (learning: Learning) => Promise<Change | undefined>): Promise<void> {
    if (this.changing) return;
    this.changing = true;
    try {
      const learning = await this.connection.overview("learning");
      const change = await plan(learning);
      if (!change) return;
      const { args, undo } = change;
      const env = learning.serving ? { BURNISH_MODEL: learning.serving.model } : {};
      const said = await this.commandLine.result(["adapters", ...args], env);
      const takeBack = () => this.change(() => Promise.resolve(undo && { args: undo, undo: args }));
      notify("info", said, undo && { Undo: takeBack });
    } finally {
      this.changing = false;
    }
  }
}

function useIn(id: string, projects?: string[] | null): string[] {
  return ["use", id, ...(projects ?? []).flatMap((project) => ["--project", project])];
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
