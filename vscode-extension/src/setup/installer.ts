/** The installation as the user sees it: offers, progress and what follows each step. */
import * as vscode from "vscode";
import type { CommandLine } from "../actions/commandLine";
import type { Job, Jobs } from "../jobs";
import { confirm, notify, reportingFailure } from "../notices";
import type { Program } from "../programs";
import { childEnvironment, pathSetting, setting } from "../settings";
import { OwnEnvironment } from "./environment";
import {
  type Extra,
  type ExtraState,
  inspectExtra,
  installEngine,
  installPackages,
  needsAnotherEngine,
} from "./extras";
import { locateBurnish } from "./locate";
import { thisMachine } from "./machine";
import { tryModel } from "./trial";
import { findUv, type Uv, type Work } from "./uv";

/** The parts that run the installed program. Windows cannot replace a file that is in use. */
interface Users {
  commandLine: CommandLine;
  stopServer: () => Promise<void>;
  startServer: () => Promise<void>;
}

export class Installer {
  private readonly storage: string;
  private readonly environment: OwnEnvironment;
  private readonly offered = new Set<"scoring" | "engine">();

  constructor(
    context: vscode.ExtensionContext,
    private readonly jobs: Jobs,
    private readonly log: vscode.LogOutputChannel,
    private readonly users: Users,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.environment = new OwnEnvironment(this.storage, context.asAbsolutePath("dist"));
  }

  /** The program to run. If it is the extension's own, it is first brought up to date. */
  async programToStart(): Promise<Program | undefined> {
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

  async requireProgram(): Promise<Program> {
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

  /** A program that the user has named is theirs to install, but its engine can be repaired. */
  async install(): Promise<void> {
    this.offered.add("engine");
    if (!pathSetting("path")) {
      await this.users.stopServer();
      await this.installScoring("Installing Burnish").finally(() => void this.users.startServer());
    }
    if (setting("suggestions.enabled") && !setting("server.url")) await this.installEngine();
    else notify("info", "Burnish is installed. It needs no engine with these settings.");
  }

  /** Install the engine, or replace one that is broken or leaves a card unused. Then try it. */
  async installEngine(): Promise<void> {
    const program = await this.requireProgram();
    const outcome = await this.jobs.run("engine", "Setting up suggestions", async (job) => {
      const trainer = await inspectExtra(program, "train");
      const state = trainer?.missing.length === 0 ? trainer : await inspectExtra(program, "serve");
      if (!state) {
        throw new Error(
          `${program.file} is not in a virtual environment with this version of Burnish. ` +
            "“Burnish: Doctor” gives the line that installs the engine.",
        );
      }
      await this.complete(program, state, job, { repair: true });
      return tryModel(this.users.commandLine, job);
    });
    notify("info", outcome);
  }

  /** Install an extra if it is missing. */
  async addExtra(program: Program, extra: Extra, job: Job): Promise<void> {
    const state = await inspectExtra(program, extra);
    if (state?.missing.length) await this.complete(program, state, job, { repair: false });
  }

  /** Asks first if the change is large, or the environment is the user's. */
  private async complete(
    program: Program,
    state: ExtraState,
    job: Job,
    { repair }: { repair: boolean },
  ): Promise<void> {
    const work = this.logged(job);
    const { python, missing } = state;
    const machine = await thisMachine(setting("gpu"));
    const index = setting("setup.engineIndex");
    const engine =
      missing.includes("llama_cpp") ||
      (repair && (await needsAnotherEngine({ python, machine, work }, index)));
    const trains = state.requirements.some((requirement) => /^torch\b/.test(requirement));
    const changes = [
      ...missing,
      ...(engine && !missing.includes("llama_cpp") ? ["another build of llama_cpp"] : []),
      ...(trains && state.cpuTorch && machine.nvidia ? ["torch with CUDA"] : []),
    ];
    // A server that runs has the old engine, and keeps off a GPU that it once crashed on.
    if (repair && missing.length === 0) await this.users.commandLine.run(["serve", "--stop"]);
    if (changes.length === 0) return;
    const isLarge = changes.some((change) => change.startsWith("torch"));
    if (isLarge || program.file !== this.environment.program?.file) {
      const size = isLarge ? "PyTorch can take several gigabytes. " : "";
      const detail = `${size}This adds ${changes.join(", ")} to the environment of ${python}.`;
      const question = `Install what Burnish needs to ${isLarge ? "train" : "suggest code"}?`;
      if (!(await confirm(question, detail, "Install")))
        throw new DOMException("Declined", "AbortError");
    }
    await this.environment.exclusively(work, async () => {
      const installation = { uv: await this.uv(work), python, machine, work };
      await installPackages(installation, state);
      if (engine) await installEngine(installation, state, { setting: index, replace: true });
    });
  }

  /** A new version may need newer packages for the extras that are installed. */
  private async updateExtras(program: Program): Promise<void> {
    const states = [await inspectExtra(program, "train"), await inspectExtra(program, "serve")];
    const widest = states.find((state) => state?.missing.length === 0);
    if (!widest) return;
    await this.jobs.run("engine", "Updating the suggestion engine", async (job) => {
      const work = this.logged(job);
      const machine = await thisMachine(setting("gpu"));
      await this.users.commandLine.run(["serve", "--stop"]);
      await this.environment.exclusively(work, async () => {
        const installation = { uv: await this.uv(work), python: widest.python, machine, work };
        await installPackages(installation, { ...widest, cpuTorch: false });
        const options = { setting: setting("setup.engineIndex"), replace: false };
        await installEngine(installation, widest, options);
      });
    });
  }

  private installScoring(title: string, isNeeded?: () => Promise<boolean>): Promise<void> {
    return this.jobs.run("scoring", title, (job) => {
      const work = this.logged(job);
      const install = async () =>
        this.environment.install(await this.uv(work), pathSetting("setup.python"), work);
      return this.environment.exclusively(work, install, isNeeded);
    });
  }

  private uv(work: Work): Promise<Uv> {
    const options = { index: setting("setup.packageIndex"), env: childEnvironment() };
    return findUv(this.storage, options, work);
  }

  private locate(): Promise<Program | undefined> {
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
