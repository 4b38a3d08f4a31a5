/** The extension's entry point: it makes the parts and joins them. */
import * as vscode from "vscode";
import { Adapters } from "./actions/adapters";
import { CommandLine } from "./actions/commandLine";
import { Doctor } from "./actions/doctor";
import { forget } from "./actions/forget";
import { Training } from "./actions/training";
import { NextEditMark } from "./edits/nextEdit";
import { reportingRefusals } from "./edits/previews";
import { Jobs } from "./jobs";
import { notify, registerCommands, reportingFailure } from "./notices";
import { improveAtCursor, namingMiddleware } from "./refactoring";
import { Connection } from "./server/connection";
import { SettingsEdits } from "./server/settingsEdit";
import { serverSettings } from "./settings";
import { Installer } from "./setup/installer";
import { showStatusBar } from "./status/bar";
import { showMenu } from "./status/menu";
import { ActiveFile } from "./suggestions/activeFile";
import { SuggestionControls, turnSuggestionsOff } from "./suggestions/controls";
import { reportCursor } from "./suggestions/cursor";
import { excludeFiles, includeFiles } from "./suggestions/exclusions";
import { QualityHint } from "./suggestions/hint";
import { askAboutOtherAssistants } from "./suggestions/otherAssistants";
import { Snooze } from "./suggestions/snooze";
import { OverviewView } from "./view/provider";
import { openWalkthrough } from "./walkthrough";

let end: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Burnish", { log: true });
  const jobs = new Jobs();
  const connection = new Connection(
    () => installer.programToStart(),
    // No server may start on an engine that is half installed.
    () => serverSettings(jobs.progress("engine") !== undefined),
    log,
  );
  const commandLine = new CommandLine(() => installer.requireProgram(), log);
  const installer: Installer = new Installer(context, jobs, log, {
    commandLine,
    stopServer: () => connection.halt(),
    startServer: () => connection.restart(),
  });
  const training = new Training(commandLine, installer, connection, jobs);
  const adapters = new Adapters(commandLine, connection);
  const doctor = new Doctor(commandLine, connection, jobs);
  const hint = new QualityHint(connection);
  const nextEdit = new NextEditMark(connection);
  const activeFile = new ActiveFile(connection);
  const snooze = new Snooze(connection, context.workspaceState);
  const controls = new SuggestionControls(connection, hint, activeFile, snooze, jobs);
  const view = new OverviewView(context.extensionUri, connection, jobs, context.workspaceState);
  const settingsEdits = new SettingsEdits();
  const previews = reportingRefusals(connection);
  connection.middleware = {
    ...hint.middleware,
    ...settingsEdits.middleware,
    ...namingMiddleware,
    ...previews.middleware,
  };

  const tell = async (args: string[], button: string, command: string) =>
    notify("info", await commandLine.result(args), { [button]: `burnish.${command}` });
  const named = (id: unknown) => (typeof id === "string" ? id : undefined);
  const commands = registerCommands(log, {
    showMenu: () => showMenu(connection, activeFile.status),
    install: () => installer.install(),
    installEngine: () => installer.installEngine(),
    suggest: () => controls.suggest(),
    improveWithModel: improveAtCursor,
    dismissSuggestion: () => hint.dismiss(),
    acceptNextEdit: () => nextEdit.accept(),
    dismissNextEdit: () => nextEdit.dismiss(),
    whyNoSuggestion: () => controls.explainSilence(),
    snooze: () => snooze.start(),
    endSnooze: () => snooze.end(),
    turnSuggestionsOff,
    turnSuggestionsOn: () => controls.turnOn(),
    excludeFiles,
    includeFiles: () => includeFiles(activeFile),
    train: () => training.train("--recipe", "personal"),
    trainOnHistory: () => training.trainOnHistory(),
    trainQuality: () => training.train("--recipe", "quality"),
    resumeTraining: () => training.train("--resume"),
    cancelTraining: () => training.cancel(),
    turnScheduleOn: () => training.scheduleOn(),
    turnScheduleOff: () => tell(["schedule", "off"], "Turn On", "turnScheduleOn"),
    rollBackAdapter: (shown: unknown) => adapters.rollBack(named(shown)),
    useAdapter: (id: unknown) => adapters.use(named(id)),
    pauseRecording: () => tell(["feedback", "pause"], "Resume", "resumeRecording"),
    resumeRecording: () => tell(["feedback", "resume"], "Pause", "pauseRecording"),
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
    nextEdit,
    view,
    activeFile,
    settingsEdits,
    previews.command,
    showStatusBar(connection, jobs, activeFile),
    reportCursor(connection),
    askAboutOtherAssistants(connection, context.globalState),
    jobs.onChange(() => connection.sendSettings()),
    keepRunning(connection, installer, commandLine, training),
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
function keepRunning(
  connection: Connection,
  installer: Installer,
  commandLine: CommandLine,
  training: Training,
): vscode.Disposable {
  return vscode.Disposable.from(
    connection.onState(({ kind }) => {
      void vscode.commands.executeCommand("setContext", "burnish.running", kind === "running");
      if (kind === "missing") installer.offerScoring();
    }),
    connection.onStatus(({ missingExtra }) => {
      if (missingExtra) installer.offerEngine();
    }),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      const affects = (key: string) => change.affectsConfiguration(key);
      if (affects("burnish.gpu")) {
        // The inference server has its variables from the language server that started it.
        await connection.halt();
        await commandLine.run(["serve", "--stop"]).catch(() => undefined);
      }
      if (["burnish.path", "burnish.gpu", "http.proxy"].some(affects)) await connection.restart();
      else connection.sendSettings();
      if (["burnish.gpu", "http.proxy"].some(affects))
        await reportingFailure(() => training.renewSchedule());
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => connection.restart()),
    vscode.extensions.onDidChange(() => connection.sendSettings()),
  );
}
