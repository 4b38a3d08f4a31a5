/** The `burnish` command, run for the editor. */
import type * as vscode from "vscode";
import { capitalised } from "../plainText";
import { complaint, type Finished, type Program, run, type RunOptions } from "../programs";
import { childEnvironment, pathSetting } from "../settings";

export class CommandLine {
  constructor(
    readonly program: () => Promise<Program>,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  async run(args: string[], { cwd, env, signal, onLine }: RunOptions = {}): Promise<Finished> {
    const program = await this.program();
    const model = pathSetting("model");
    this.log.info(`Running burnish ${args.join(" ")}`);
    return run(program.file, [...program.args, ...args], {
      cwd,
      env: { ...childEnvironment(), ...(model && { BURNISH_MODEL: model }), ...env },
      signal,
      onLine: (line) => {
        this.log.info(line);
        onLine?.(line);
      },
    });
  }

  /** What the command printed. Throws its complaint if it failed. */
  async result(args: string[], env?: NodeJS.ProcessEnv): Promise<string> {
    const finished = await this.run(args, { env });
    if (finished.status !== 0) throw new Error(capitalised(complaint(finished)));
    return (finished.stdout || finished.stderr).trim();
  }
}
