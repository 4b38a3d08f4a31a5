/** The language server across its restarts: its state, its notifications, and requests to it. */
import * as vscode from "vscode";
import { type Middleware, MessageType, ShowMessageNotification } from "vscode-languageclient/node";
import { type Level, notify } from "../notices";
import { messageOf } from "../plainText";
import type { Program } from "../programs";
import type { FileScore, Hints, ModelStatus, Overview } from "../protocol";
import { Client } from "./client";
import { PING_MS } from "./liveness";
import { Restarts } from "./restarts";
import { describeServer, type ServerState } from "./state";

/** At shutdown the server writes its pending records. */
const STOP_TIMEOUT_MS = 4000;
const START_TIMEOUT_MS = 90_000;

const LEVELS: Partial<Record<MessageType, Level>> = {
  [MessageType.Error]: "error",
  [MessageType.Warning]: "warning",
};

export class Connection {
  state: ServerState = { kind: "starting" };
  status: ModelStatus | undefined;
  /** Read at each start. */
  middleware: Middleware = {};

  private client: Client | undefined;
  private sentSettings = "";
  private readonly restarts = new Restarts(() => this.start());
  private readonly events = {
    state: new vscode.EventEmitter<ServerState>(),
    status: new vscode.EventEmitter<ModelStatus>(),
    score: new vscode.EventEmitter<FileScore>(),
    hints: new vscode.EventEmitter<Hints>(),
    changed: new vscode.EventEmitter<keyof Overview>(),
    settings: new vscode.EventEmitter<void>(),
  };
  readonly onState = this.events.state.event;
  readonly onStatus = this.events.status.event;
  readonly onScore = this.events.score.event;
  readonly onHints = this.events.hints.event;
  /** A part of the overview is out of date. */
  readonly onChanged = this.events.changed.event;
  /** The server has been sent other settings. */
  readonly onSettings = this.events.settings.event;

  constructor(
    private readonly findProgram: () => Promise<Program | undefined>,
    private readonly settings: () => object,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    this.client?.abandonStart();
    return this.restarts.request();
  }

  /** Stop the server until the next `restart`. */
  async halt(): Promise<void> {
    if (!this.client) return;
    this.client.abandonStart();
    this.enter({ kind: "starting" });
    await this.stop();
  }

  async end(): Promise<void> {
    this.client?.abandonStart();
    await this.restarts.end();
    await this.stop();
  }

  async request<Result>(method: string, params: object = {}): Promise<Result> {
    if (!this.client?.isRunning()) throw new Error(describeServer(this.state));
    return this.client.sendRequest<Result>(method, params);
  }

  overview<Part extends keyof Overview>(part: Part): Promise<Overview[Part]> {
    return this.request("burnish/overview", { part });
  }

  /** Does nothing while there is no server: the next one starts from the present state. */
  send(method: string, params: object): void {
    if (!this.client?.isRunning()) return;
    this.client
      .sendNotification(method, params)
      .catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  sendSettings(): void {
    const settings = this.settings();
    if (!this.client?.isRunning() || JSON.stringify(settings) === this.sentSettings) return;
    this.sentSettings = JSON.stringify(settings);
    this.send("workspace/didChangeConfiguration", { settings });
    this.events.settings.fire();
  }

  private async start(): Promise<void> {
    this.enter({ kind: "starting" });
    await this.stop();
    try {
      const program = await this.findProgram();
      if (program) await this.launch(program);
      else this.enter({ kind: "missing" });
    } catch (error) {
      this.fail(messageOf(error));
    }
  }

  private async launch(program: Program): Promise<void> {
    this.log.info(`Starting ${[program.file, ...program.args].join(" ")} lsp`);
    const { log, middleware, settings } = this;
    const onHung = () => {
      const seconds = PING_MS / 1000;
      notify("warning", `Burnish gave no answer for ${seconds} seconds, and is started again.`);
    };
    const onClosed = () => this.crashed(client);
    const client: Client = new Client(program, { log, middleware, settings, onHung, onClosed });
    client.onNotification("burnish/changed", ({ part }: { part: keyof Overview }) =>
      this.events.changed.fire(part),
    );
    client.onNotification("burnish/score", (score: FileScore) => this.events.score.fire(score));
    client.onNotification("burnish/hint", (hints: Hints) => this.events.hints.fire(hints));
    client.onNotification("burnish/status", (status: ModelStatus) => {
      this.status = status;
      this.events.status.fire(status);
    });
    client.onNotification(ShowMessageNotification.type, ({ type, message }) =>
      notify(LEVELS[type] ?? "info", message),
    );
    this.client = client;
    this.sentSettings = JSON.stringify(settings());
    const deadline = setTimeout(() => client.abandonStart(), START_TIMEOUT_MS);
    try {
      await client.start();
    } catch (error) {
      this.crashed(client, messageOf(error));
    } finally {
      clearTimeout(deadline);
    }
    if (this.client !== client) return;
    this.enter({ kind: "running" });
    this.sendSettings();
  }

  private crashed(client: Client, cause = ""): void {
    if (this.client !== client) return;
    this.client = undefined;
    const waiting: ServerState = { kind: "starting" };
    this.enter(waiting);
    if (this.restarts.crashed()) return;
    void client.lastWords().then((words) => {
      if (this.state === waiting)
        this.fail(`Its language server keeps stopping. ${words || cause}`);
    });
  }

  private fail(reason: string): void {
    this.enter({ kind: "failed", reason });
    this.log.error(reason);
    notify("error", describeServer(this.state), {
      "Show Log": "burnish.showLog",
      Restart: "burnish.restart",
    });
  }

  private async stop(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    await client
      ?.dispose(STOP_TIMEOUT_MS)
      .catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  private enter(state: ServerState): void {
    this.state = state;
    if (state.kind !== "running") this.status = undefined;
    this.events.state.fire(state);
  }
}
