/** What holds for suggestions in the file that the user is in. */
import * as vscode from "vscode";
import type { FileStatus } from "../protocol";
import type { Connection } from "../server/connection";

export class ActiveFile implements vscode.Disposable {
  status: FileStatus | undefined;

  private turn = 0;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly connection: Connection) {
    const refresh = () => void this.refresh();
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      connection.onState(refresh),
      connection.onSettings(refresh),
      connection.onChanged(refresh),
      // The editor may show a file before the server has been told of it.
      connection.onScore(() => this.status ?? refresh()),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.status = undefined;
        refresh();
      }),
    );
  }

  async refresh(): Promise<FileStatus | undefined> {
    const turn = ++this.turn;
    const uri = vscode.window.activeTextEditor?.document.uri.toString() ?? "";
    const status = await this.connection
      .request<FileStatus | null>("burnish/fileStatus", { uri })
      .catch(() => null);
    if (turn === this.turn) {
      this.status = status ?? undefined;
      this.changed.fire();
    }
    return status ?? undefined;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }
}
