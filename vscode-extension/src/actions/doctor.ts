/** `burnish doctor` in a read-only editor, after the parts that only the extension can see. */
import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import { messageOf } from "../plainText";
import { complaint } from "../programs";
import type { Connection } from "../server/connection";
import { describeServer } from "../server/state";
import { trustedFolder } from "../settings";
import type { CommandLine } from "./commandLine";

const REPORT = vscode.Uri.parse("burnish-doctor:Burnish Doctor");

export class Doctor implements vscode.Disposable {
  private text = "";
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(
    REPORT.scheme,
    {
      onDidChange: this.changed.event,
      provideTextDocumentContent: () => this.text,
    },
  );

  constructor(
    private readonly commandLine: CommandLine,
    private readonly connection: Connection,
    private readonly jobs: Jobs,
  ) {}

  async examine(): Promise<void> {
    const checks = await this.jobs.run("doctor", "Checking Burnish", ({ signal }) =>
      this.checks(signal),
    );
    const { state, status } = this.connection;
    const lines = [
      describeServer(state),
      status && `Suggestions: ${status.state}. ${status.detail ?? ""}`,
      !vscode.workspace.isTrusted &&
        "This workspace is not trusted, so its settings cannot choose the program, the model or the server.",
      checks,
    ];
    this.text = `${lines.filter(Boolean).join("\n")}\n`;
    this.changed.fire(REPORT);
    await vscode.window.showTextDocument(REPORT);
  }

  dispose(): void {
    this.registration.dispose();
  }

  private async checks(signal: AbortSignal): Promise<string> {
    try {
      const program = await this.commandLine.program();
      // The exit status is 1 when a part needs fixing, and the report then says which.
      const finished = await this.commandLine.run(["doctor"], { cwd: trustedFolder(), signal });
      return `Program: ${program.file}\n\n${finished.stdout.trimEnd() || complaint(finished)}`;
    } catch (error) {
      signal.throwIfAborted();
      return messageOf(error);
    }
  }
}
