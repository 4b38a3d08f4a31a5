/** The `burnish` command, run for the editor. */
import * as vscode from "vscode";
import { capitalised } from "../plainText";
import { complaint, type Finished, run, type RunOptions } from "../programs";
import { childEnvironment, pathSetting } from "../settings";

export class CommandLine {
  private readonly finished = new vscode.EventEmitter<void>();
  /** Fires after each command, which may have changed records, adapters or the schedule. */
  readonly onFinished = this.finished.event;

  constructor(
    readonly program: () => Promise<string>,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async run(args: string[], { cwd, signal, onLine }: RunOptions = {}): Promise<Finished> {
    const program = await this.program();
    const model = pathSetting("model");
    this.log.info(`Running burnish ${args.join(" ")}`);
    try {
      return await run(program, args, {
        cwd,
        env: { ...childEnvironment(), ...(model && { BURNISH_MODEL: model }) },
        signal,
        onLine: (line) => {
          this.log.info(line);
          onLine?.(line);
        },
      });
    } finally {
      this.finished.fire();
    }
  }

  /** What the command printed. Throws its complaint if it failed. */
  async result(...args: string[]): Promise<string> {
    const finished = await this.run(args);
    if (finished.status !== 0) throw new Error(capitalised(complaint(finished)));
    return (finished.stdout || finished.stderr).trim();
  }
}
