/** The installation as the user sees it: offers, progress and what follows each step. */
import * as vscode from "vscode";
import type { Job, Jobs } from "../jobs";
import { confirm, notify, reportingFailure } from "../notices";
import { pathSetting, setting } from "../settings";
import { OwnEnvironment } from "./environment";
import { type Extra, inspectExtra, installExtra } from "./extras";
import { locateBurnish } from "./locate";
import type { Work } from "./pip";

export class Installer {
  private readonly environment: OwnEnvironment;
  private readonly offered = new Set<"scoring" | "engine">();
  private readonly installed = new vscode.EventEmitter<void>();
  /** Fires when something was installed that the language server needs a restart to use. */
  readonly onInstalled = this.installed.event;

  constructor(
    context: vscode.ExtensionContext,
    private readonly jobs: Jobs,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.environment = new OwnEnvironment(
      context.globalStorageUri.fsPath,
      context.asAbsolutePath("dist"),
    );
  }

  /** The program to run. If it is the extension's own, it is first brought up to date. */
  async programToStart(): Promise<string | undefined> {
    const own = this.environment.program;
    const isOutdated = () => this.environment.isOutdated();
    if (own && !pathSetting("path") && (await isOutdated())) {
      // If this fails, as it does offline, the older version still runs.
      await reportingFailure(async () => {
        await this.installScoring("Updating Burnish", isOutdated);
        void reportingFailure(() => this.updateExtras(own));
      });
    }
    return this.locate();
  }

  async requireProgram(): Promise<string> {
    const program = await this.locate();
    if (!program)
      throw new Error("Burnish is not installed yet. Run “Burnish: Install or Repair”.");
    return program;
  }

  offerScoring(): void {
    if (!this.firstOffer("scoring")) return;
    notify(
      "info",
      "Burnish needs its Python package. Install it into an environment of its own? " +
        "Scoring comes first; the suggestion engine and a model follow in the background." +
        (vscode.workspace.isTrusted
          ? ""
          : " A program named in this workspace's settings is used only once you trust it."),
      { Install: "burnish.install", "Get Started": "burnish.openWalkthrough" },
    );
  }

  offerEngine(): void {
    if (!this.firstOffer("engine")) return;
    notify("info", "Burnish is scoring. To suggest code it also needs its engine.", {
      Install: "burnish.installEngine",
      "Turn Suggestions Off": "burnish.turnSuggestionsOff",
    });
  }

  async install(): Promise<void> {
    if (pathSetting("path")) {
      throw new Error(
        "The setting burnish.path chooses the program. Clear it to use the extension's own.",
      );
    }
    this.offered.add("engine");
    await this.installScoring("Installing Burnish");
    this.installed.fire();
    if (setting("suggestions.enabled") && !setting("server.url")) await this.installEngine();
  }

  async installEngine(): Promise<void> {
    const program = await this.requireProgram();
    const title = "Installing the suggestion engine";
    const outcome = await this.jobs.run("engine", title, (job) =>
      this.addExtra(program, "serve", job),
    );
    if (outcome === "present") notify("info", "The suggestion engine is already installed.");
    if (outcome === "unknown") {
      throw new Error(
        `${program} is not in a virtual environment. “Burnish: Doctor” gives the line that installs the engine.`,
      );
    }
  }

  /** Install an extra if it is missing. Asks first if it is large, or the environment is the user's. */
  async addExtra(
    program: string,
    extra: Extra,
    job: Job,
  ): Promise<"present" | "added" | "unknown"> {
    const state = await inspectExtra(program, extra);
    if (!state) return "unknown";
    if (state.missing.length === 0) return "present";
    if (extra === "train" || program !== this.environment.program) {
      const size = extra === "train" ? "PyTorch can take several gigabytes. " : "";
      const detail = `${size}This adds ${state.missing.join(", ")} to the environment of ${state.python}.`;
      const question = `Install what Burnish needs to ${extra === "train" ? "train" : "suggest code"}?`;
      if (!(await confirm(question, detail, "Install")))
        throw new DOMException("Declined", "AbortError");
    }
    const work = this.logged(job);
    await this.environment.exclusively(work, () =>
      installExtra(state, setting("setup.engineIndex"), work),
    );
    if (extra === "serve" || state.missing.includes("llama_cpp")) this.installed.fire();
    return "added";
  }

  /** A new version may need newer packages for the extras that are installed. */
  private async updateExtras(program: string): Promise<void> {
    const states = [await inspectExtra(program, "train"), await inspectExtra(program, "serve")];
    const widest = states.find((state) => state?.missing.length === 0);
    if (!widest) return;
    await this.jobs.run("engine", "Updating the suggestion engine", (job) => {
      const work = this.logged(job);
      return this.environment.exclusively(work, () =>
        installExtra(widest, setting("setup.engineIndex"), work, true),
      );
    });
    this.installed.fire();
  }

  private installScoring(title: string, isNeeded?: () => Promise<boolean>): Promise<void> {
    return this.jobs.run("scoring", title, (job) => {
      const work = this.logged(job);
      const install = () => this.environment.install(pathSetting("setup.python"), work);
      return this.environment.exclusively(work, install, isNeeded);
    });
  }

  private locate(): Promise<string | undefined> {
    const places = { setting: pathSetting("path"), own: this.environment.program };
    return locateBurnish(places, (line) => this.log.info(line));
  }

  private logged(job: Job): Work {
    return { ...job, log: (line) => this.log.info(line) };
  }

  private firstOffer(part: "scoring" | "engine"): boolean {
    const first = !this.offered.has(part);
    this.offered.add(part);
    return first;
  }
}
