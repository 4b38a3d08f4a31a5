/** Training from the editor. */
import * as vscode from "vscode";
import type { Job, Jobs } from "../jobs";
import { notify } from "../notices";
import { capitalised } from "../plainText";
import { complaint, type Finished } from "../programs";
import type { Connection } from "../server/connection";
import type { Installer } from "../setup/installer";
import type { CommandLine } from "./commandLine";
import { askAboutHistory } from "./history";
import { trainingProgress, verdictOf } from "./trainingProgress";

/** The exit status of a run that has too few records to start. */
const TOO_FEW_RECORDS = 1;

export class Training {
  constructor(
    private readonly commandLine: CommandLine,
    private readonly installer: Installer,
    private readonly connection: Connection,
    private readonly jobs: Jobs,
  ) {}

  async train(...args: string[]): Promise<void> {
    const finished = await this.jobs.run("training", "Burnish training", async (job) => {
      await this.installer.addExtra(await this.commandLine.program(), "train", job);
      return this.runTrainer(args, job);
    });
    if (finished.status === 0) {
      const { sentence, figures: detail } = verdictOf(finished.stdout);
      const details = () => vscode.window.showInformationMessage(sentence, { modal: true, detail });
      notify("info", sentence, {
        "Open the View": "burnish.overview.focus",
        ...(detail && { Details: details }),
      });
    } else if (finished.status === TOO_FEW_RECORDS && /^burnish: /m.test(finished.stderr)) {
      notify("info", capitalised(complaint(finished)));
    } else {
      throw new Error(`Training failed: ${complaint(finished)}`);
    }
  }

  async trainOnHistory(): Promise<void> {
    const args = await askAboutHistory();
    if (args) await this.train(...args);
  }

  /** A schedule is of no use without the trainer, so that is installed first. */
  async scheduleOn(): Promise<void> {
    const program = await this.commandLine.program();
    await this.jobs.run("schedule", "Scheduling training", (job) =>
      this.installer.addExtra(program, "train", job),
    );
    notify("info", await this.commandLine.result(["schedule", "on"]), {
      "Turn Off": "burnish.turnScheduleOff",
    });
  }

  /** The schedule keeps the variables that it was turned on with. */
  async renewSchedule(): Promise<void> {
    if (this.connection.state.kind !== "running") return;
    const { schedule } = await this.connection.overview("learning");
    if (schedule?.enabled) await this.commandLine.result(["schedule", "on"]);
  }

  cancel(): void {
    if (this.jobs.progress("training")) this.jobs.cancel("training");
    else notify("info", "This window is not training.");
  }

  private async runTrainer(args: string[], { signal, report }: Job): Promise<Finished> {
    const earlier = args.includes("--resume") ? undefined : await this.unfinished();
    try {
      return await this.commandLine.run(["train", ...args, "--progress", "json"], {
        signal,
        onLine(line) {
          const progress = trainingProgress(line);
          if (progress) report(progress);
        },
      });
    } finally {
      // Not at the moment of cancelling: a run cannot be resumed until its process has gone.
      if (signal.aborted) await this.tellOfCancelling(earlier?.id);
    }
  }

  /** What is kept is read from the run's folder: the trainer may have been killed. */
  private async tellOfCancelling(earlierRun: string | undefined): Promise<void> {
    const run = await this.unfinished();
    if (run?.step && run.id !== earlierRun) {
      notify("info", `Training is cancelled. Its checkpoint of step ${run.step} is kept.`, {
        Resume: "burnish.resumeTraining",
      });
    } else {
      notify("info", "Training is cancelled. It had no checkpoint yet.");
    }
  }

  private async unfinished() {
    return (await this.connection.overview("learning").catch(() => undefined))?.unfinished;
  }
}
