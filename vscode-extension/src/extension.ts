/** The extension's entry point: it makes the parts and joins them. */
import * as vscode from "vscode";
import { CommandLine } from "./actions/commandLine";
import { Doctor } from "./actions/doctor";
import { forget } from "./actions/forget";
import { Training } from "./actions/training";
import { Jobs } from "./jobs";
import { notify, registerCommands } from "./notices";
import { Connection } from "./server/connection";
import { Installer } from "./setup/installer";
import { showStatusBar } from "./status/bar";
import { showMenu } from "./status/menu";
import { excludeFiles, SuggestionControls, turnSuggestions } from "./suggestions/controls";
import { reportCursor } from "./suggestions/cursor";
import { QualityHint } from "./suggestions/hint";
import { askAboutRivals } from "./suggestions/rivals";
import { OverviewView } from "./view/provider";
import { openWalkthrough } from "./walkthrough";

let end: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Burnish", { log: true });
  const jobs = new Jobs();
  const installer = new Installer(context, jobs, log);
  const connection = new Connection(() => installer.programToStart(), log);
  const commandLine = new CommandLine(() => installer.requireProgram(), log);
  const training = new Training(commandLine, installer, jobs);
  const doctor = new Doctor(commandLine, connection, jobs);
  const hint = new QualityHint(connection);
  const controls = new SuggestionControls(connection, hint);
  const view = new OverviewView(context.extensionUri, connection, jobs);
  connection.middleware = hint.middleware;

  const tell = async (...args: string[]) => notify("info", await commandLine.result(...args));
  const commands = registerCommands(log, {
    showMenu: () => showMenu(connection, controls.snoozed),
    install: () => installer.install(),
    installEngine: () => installer.installEngine(),
    suggest: () => controls.suggest(),
    dismissSuggestion: () => hint.dismiss(),
    whyNoSuggestion: () => controls.explainSilence(),
    snooze: () => controls.snooze(),
    endSnooze: () => controls.snoozeFor(0),
    turnSuggestionsOff: () => turnSuggestions(false),
    turnSuggestionsOn: () => turnSuggestions(true),
    excludeFiles,
    train: () => training.train("--recipe", "personal"),
    trainQuality: () => training.train("--recipe", "quality"),
    resumeTraining: () => training.train("--resume"),
    cancelTraining: () => jobs.cancel("training"),
    turnScheduleOn: () => training.scheduleOn(),
    turnScheduleOff: () => tell("schedule", "off"),
    rollBackAdapter: () => tell("adapters", "rollback"),
    pauseRecording: () => tell("feedback", "pause"),
    resumeRecording: () => tell("feedback", "resume"),
    forgetRecords: () => forget(commandLine),
    refreshView: () => view.refresh(),
    doctor: () => doctor.examine(),
    showLog: () => log.show(),
    restart: () => connection.restart(),
    openWalkthrough: () => openWalkthrough(context.extension.id),
  });

  context.subscriptions.push(
    commands,
    doctor,
    hint,
    view,
    showStatusBar(connection, jobs),
    reportCursor(connection),
    askAboutRivals(connection, context.globalState),
    commandLine.onFinished(() => view.refresh()),
    keepRunning(connection, installer),
  );
  end = () => {
    jobs.dispose();
    return connection.end();
  };
  void connection.restart();
}

export function deactivate(): Promise<void> | undefined {
  return end?.();
}

/** Follow the settings and the installation, and offer what is missing. */
function keepRunning(connection: Connection, installer: Installer): vscode.Disposable {
  return vscode.Disposable.from(
    installer.onInstalled(() => connection.restart()),
    connection.onState(({ kind }) => {
      void vscode.commands.executeCommand("setContext", "burnish.running", kind === "running");
      if (kind === "missing") installer.offerScoring();
    }),
    connection.onStatus(({ missingExtra }) => {
      if (missingExtra) installer.offerEngine();
    }),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("burnish.path")) void connection.restart();
      else connection.sendSettings();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => connection.restart()),
    vscode.extensions.onDidChange(() => connection.sendSettings()),
  );
}
