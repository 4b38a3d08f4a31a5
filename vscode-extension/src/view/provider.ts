/** The Burnish view: it fetches the overview, hands it to the page, and acts on what is pressed. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import { reportingFailure } from "../notices";
import type { Overview, Place } from "../protocol";
import type { Connection } from "../server/connection";
import { describeServer } from "../server/state";
import { Latest } from "./latest";
import { type FromPage, PAGE_COMMANDS, type PageState } from "./messages";

/** A run in another process, and the schedule's wait, can end without a change to any file. */
const LOOK_AGAIN_MS = { training: 5000, waiting: 60_000 };
const TREND_KEY = "showsTrend";

export class OverviewView implements vscode.WebviewViewProvider, vscode.Disposable {
  private view: vscode.WebviewView | undefined;
  private readonly workspace = this.latest("workspace");
  private readonly learning = this.latest("learning");
  private readonly trend = this.latest("trend", () => this.wantsTrend);
  private serving = "";
  private wasTraining = false;
  private timer: NodeJS.Timeout | undefined;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly root: vscode.Uri,
    private readonly connection: Connection,
    private readonly jobs: Jobs,
    private readonly memory: vscode.Memento,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider("burnish.overview", this),
      connection.onState(() => this.refresh()),
      connection.onChanged((part) => this[part].refresh()),
      connection.onStatus(({ model }) => {
        if (model && model !== this.serving) void this.learning.refresh();
        this.serving = model ?? this.serving;
      }),
      connection.onSettings(() => this.learning.refresh()),
      jobs.onChange(() => this.followTraining()),
      // Not every file system reports its changes.
      vscode.workspace.onDidSaveTextDocument(({ languageId }) => {
        if (languageId === "python") void this.workspace.refresh();
      }),
      vscode.window.onDidChangeWindowState(({ focused }) => focused && this.refresh()),
    );
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => {
      if (this.view === view) this.view = undefined;
    });
    const localResourceRoots = ["dist", "media"].map((name) =>
      vscode.Uri.joinPath(this.root, name),
    );
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots };
    view.webview.onDidReceiveMessage((message: FromPage) =>
      reportingFailure(() => this.receive(message)),
    );
    view.webview.html = this.page(view.webview);
  }

  async refresh(): Promise<void> {
    this.post();
    await Promise.all([this.workspace.refresh(), this.learning.refresh()]);
    // After the workspace, whose files it then finds in the cache.
    void this.trend.refresh();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private get wantsTrend(): boolean {
    return this.memory.get(TREND_KEY, false);
  }

  private latest<Part extends keyof Overview>(
    part: Part,
    isWanted = () => true,
  ): Latest<Overview[Part]> {
    const location = { viewId: "burnish.overview" };
    return new Latest(
      async () => vscode.window.withProgress({ location }, () => this.connection.overview(part)),
      () => this.connection.state.kind === "running" && Boolean(this.view?.visible) && isWanted(),
      () => this.post(),
    );
  }

  private followTraining(): void {
    const isTraining = this.jobs.progress("training") !== undefined;
    if (this.wasTraining && !isTraining) {
      // What was read last had this window's own run under way.
      if (this.learning.value?.schedule) this.learning.value.schedule.training = false;
      void this.learning.refresh();
    }
    this.wasTraining = isTraining;
    this.post();
  }

  private post(): void {
    const training = this.jobs.progress("training");
    const schedule = this.learning.value?.schedule;
    clearTimeout(this.timer);
    if (!training && (schedule?.training || schedule?.enabled)) {
      const delay = LOOK_AGAIN_MS[schedule.training ? "training" : "waiting"];
      this.timer = setTimeout(() => void this.learning.refresh(), delay);
    }
    const notice = this.notice();
    const { value, fault } = this.trend;
    const known = fault ? { trends: [], problems: [fault] } : value;
    const trend = this.wantsTrend ? (known ?? "scoring") : undefined;
    const state: PageState = notice
      ? { notice }
      : { workspace: this.workspace.value, learning: this.learning.value, trend, training };
    void this.view?.webview.postMessage(state);
  }

  private notice(): PageState["notice"] {
    const { state } = this.connection;
    if (state.kind !== "running") {
      const remedies = { missing: "install", failed: "restart", starting: undefined } as const;
      return { text: describeServer(state), remedy: remedies[state.kind] };
    }
    const fault = this.workspace.fault ?? this.learning.fault;
    if (!fault) return undefined;
    return { text: `The overview could not be read: ${fault}`, remedy: "restart" };
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.type === "ready") {
      await this.refresh();
    } else if (message.type === "trend") {
      await this.memory.update(TREND_KEY, message.wanted);
      this.post();
      await this.trend.refresh();
    } else if (message.type === "open") {
      if (this.lists(message.place.uri)) await open(message.place);
    } else if (PAGE_COMMANDS.includes(message.command)) {
      await vscode.commands.executeCommand(`burnish.${message.command}`, message.argument);
    }
  }

  private lists(uri: string): boolean {
    const { files = [], functions = [], notJudged = [] } = this.workspace.value?.workspace ?? {};
    const hotSpots = this.trend.value?.trends.flatMap((trend) => trend.hotSpots) ?? [];
    return [...files, ...functions, ...notJudged, ...hotSpots].some((entry) => entry.uri === uri);
  }

  private page(webview: vscode.Webview): string {
    const nonce = randomUUID();
    const resource = (name: string) =>
      webview.asWebviewUri(vscode.Uri.joinPath(this.root, name)).toString();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'`;
    return `<!DOCTYPE html>
      <html lang="en">
        <head>
          <meta charset="utf-8">
          <meta http-equiv="Content-Security-Policy" content="${policy}">
          <title>Burnish</title>
          <link rel="stylesheet" href="${resource("media/view.css")}">
        </head>
        <body>
          <main></main>
          <script nonce="${nonce}" src="${resource("dist/page.js")}"></script>
        </body>
      </html>`;
  }
}

async function open({ uri, line = 0, cell }: Place): Promise<void> {
  let target = vscode.Uri.parse(uri, true);
  if (cell)
    target = (await vscode.workspace.openNotebookDocument(target)).cellAt(cell - 1).document.uri;
  const selection = new vscode.Range(line, 0, line, 0);
  await vscode.commands.executeCommand("vscode.open", target, { selection });
}
