/** One language client, for one run of `burnish lsp`. */
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import type * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  type Middleware,
  State,
} from "vscode-languageclient/node";
import { DEPENDENCY_FILES, isHistory } from "../documents";
import { neutralFolder, type Program } from "../programs";
import { childEnvironment } from "../settings";
import { Liveness } from "./liveness";

/** A child of the server may hold its stderr open for longer. */
const LAST_WORDS_MS = 3000;

interface Stderr {
  lastLine: string;
  closed?: Promise<void>;
}

function isAboutHistory(params: unknown): boolean {
  return isHistory(
    (params as { textDocument?: { uri?: string } } | undefined)?.textDocument?.uri ?? "",
  );
}

interface Options {
  log: vscode.LogOutputChannel;
  middleware: Middleware;
  settings: () => object;
  onHung: () => void;
  onClosed: () => void;
}

export class Client extends LanguageClient {
  private readonly stderr: Stderr;

  constructor({ file, args }: Program, { log, middleware, settings, onHung, onClosed }: Options) {
    const liveness = new Liveness(
      () => this.sendRequest("burnish/ping", {}),
      () => {
        onHung();
        this.serverProcess?.kill("SIGKILL");
      },
    );
    const everyMessage: Middleware = {
      sendNotification: (type, next, params) =>
        isAboutHistory(params) ? Promise.resolve() : next(type, params),
      sendRequest: (type, params, token, next) =>
        isAboutHistory(params)
          ? Promise.resolve(null as never)
          : liveness.watch(next(type, params, token)),
    };
    const stderr: Stderr = { lastLine: "" };
    const toLog = (input: NodeJS.ReadableStream) => {
      const lines = createInterface({ input }).on("line", (line) => {
        log.info(line);
        stderr.lastLine = line.trim() || stderr.lastLine;
      });
      stderr.closed = new Promise((resolve) => lines.once("close", resolve));
    };
    const env = { ...process.env, ...childEnvironment() };
    super(
      "burnish",
      "Burnish",
      { command: file, args: [...args, "lsp"], options: { cwd: neutralFolder(), env } },
      {
        documentSelector: [{ language: "python" }, ...DEPENDENCY_FILES],
        outputChannel: log,
        stdioOptions: { stdout: toLog, stderr: toLog },
        initializationOptions: settings,
        initializationFailedHandler: () => false,
        middleware: { ...middleware, ...everyMessage },
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed() {
            liveness.end();
            onClosed();
            return {
              action: CloseAction.DoNotRestart,
              handled: true,
              message: "The language server ended.",
            };
          },
        },
      },
    );
    this.stderr = stderr;
  }

  /** The server's last line on stderr: usually a crash's cause. The crash may be noticed first. */
  async lastWords(): Promise<string> {
    await Promise.race([this.stderr.closed, setTimeout(LAST_WORDS_MS)]);
    return this.stderr.lastLine;
  }

  /** Kill a server that has yet to answer `initialize`. The library would wait for it for ever. */
  abandonStart(): void {
    if (this.state === State.Starting) this.serverProcess?.kill("SIGKILL");
  }

  /** Log only. The library would raise a pop-up for each failed start, and `Connection` has its own. */
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
