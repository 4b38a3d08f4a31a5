/** The Burnish view: it fetches the overview, hands it to the page, and acts on what is pressed. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Jobs } from "../jobs";
import { reportingFailure } from "../notices";
import { messageOf } from "../plainText";
import type { Overview, Place } from "../protocol";
import type { Connection } from "../server/connection";
import { describeServer } from "../server/state";
import { type FromPage, PAGE_COMMANDS, type PageState } from "./messages";

export class OverviewView implements vscode.WebviewViewProvider, vscode.Disposable {
  private view: vscode.WebviewView | undefined;
  private content: Omit<PageState, "training"> = {};
  private fetching = false;
  private stale = false;
  private serving = "";
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly root: vscode.Uri,
    private readonly connection: Connection,
    private readonly jobs: Jobs,
  ) {
    const refresh = () => void this.refresh();
    const { workspace } = vscode;
    this.subscriptions = vscode.Disposable.from(
      vscode.window.registerWebviewViewProvider("burnish.overview", this),
      connection.onState(refresh),
      connection.onStatus(({ model, adapter }) => {
        const serving = JSON.stringify([model, adapter]);
        if (serving !== this.serving) refresh();
        this.serving = serving;
      }),
      jobs.onChange(() => this.post()),
      workspace.onDidSaveTextDocument(({ languageId, uri }) => {
        if (languageId === "python" || uri.path.endsWith(".toml")) refresh();
      }),
      workspace.onDidSaveNotebookDocument(refresh),
      workspace.onDidDeleteFiles(refresh),
      workspace.onDidRenameFiles(refresh),
      workspace.onDidChangeWorkspaceFolders(refresh),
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

  /** Fetch the overview if the view shows. Requests during a fetch merge into one more. */
  async refresh(): Promise<void> {
    this.stale = true;
    if (this.fetching) return;
    this.fetching = true;
    while (this.stale && this.view?.visible) {
      this.stale = false;
      this.content = await this.fetch();
      this.post();
    }
    this.fetching = false;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async fetch(): Promise<PageState> {
    const { state } = this.connection;
    if (state.kind !== "running") {
      const remedy = ({ missing: "install", failed: "restart", starting: undefined } as const)[
        state.kind
      ];
      return { notice: { text: describeServer(state), remedy } };
    }
    try {
      const fetching = () => this.connection.request<Overview>("burnish/overview");
      const location = { viewId: "burnish.overview" };
      const overview = await vscode.window.withProgress({ location }, fetching);
      // Each base model has an active adapter of its own, and only one model is being served.
      const model = this.connection.status?.model;
      for (const adapter of overview.adapters) adapter.active &&= !model || adapter.base === model;
      return { overview };
    } catch (error) {
      return {
        notice: { text: `The overview could not be read: ${messageOf(error)}`, remedy: "restart" },
      };
    }
  }

  private post(): void {
    const state: PageState = { ...this.content, training: this.jobs.progress("training") };
    void this.view?.webview.postMessage(state);
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.type === "ready") {
      this.post();
      await this.refresh();
    } else if (message.type === "open") {
      if (this.lists(message.place.uri)) await open(message.place);
    } else if (PAGE_COMMANDS.includes(message.command)) {
      await vscode.commands.executeCommand(`burnish.${message.command}`);
    }
  }

  private lists(uri: string): boolean {
    const workspace = this.content.overview?.workspace;
    return [...(workspace?.files ?? []), ...(workspace?.functions ?? [])].some(
      (entry) => entry.uri === uri,
    );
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
