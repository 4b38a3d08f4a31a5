/** The language server across its restarts: its state, its notifications, and requests to it. */
import * as vscode from "vscode";
import { type Middleware, MessageType, ShowMessageNotification } from "vscode-languageclient/node";
import { type Level, notify } from "../notices";
import { messageOf } from "../plainText";
import type { FileScore, Hints, ModelStatus } from "../protocol";
import { serverSettings } from "../settings";
import { Client } from "./client";
import { Restarts } from "./restarts";
import { describeServer, type ServerState } from "./state";

/** At shutdown the server writes its pending records. */
const STOP_TIMEOUT_MS = 4000;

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
  };
  readonly onState = this.events.state.event;
  readonly onStatus = this.events.status.event;
  readonly onScore = this.events.score.event;
  readonly onHints = this.events.hints.event;

  constructor(
    private readonly findProgram: () => Promise<string | undefined>,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  restart(): Promise<void> {
    this.client?.abandonStart();
    return this.restarts.request();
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

  /** Does nothing while there is no server: the next one starts from the present state. */
  send(method: string, params: object): void {
    if (!this.client?.isRunning()) return;
    this.client
      .sendNotification(method, params)
      .catch((error: unknown) => this.log.warn(messageOf(error)));
  }

  sendSettings(): void {
    const settings = serverSettings();
    if (!this.client?.isRunning() || JSON.stringify(settings) === this.sentSettings) return;
    this.sentSettings = JSON.stringify(settings);
    this.send("workspace/didChangeConfiguration", { settings });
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

  private async launch(program: string): Promise<void> {
    this.log.info(`Starting ${program} lsp`);
    const client: Client = new Client(program, this.log, this.middleware, () =>
      this.crashed(client),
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
    this.sentSettings = JSON.stringify(serverSettings());
    try {
      await client.start();
    } catch (error) {
      this.crashed(client, messageOf(error));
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
