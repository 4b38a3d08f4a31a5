/** Marks the next edit, and makes it on Tab. The server finds it. */
import * as vscode from "vscode";
import { isHistory } from "../documents";
import type { NextEdit } from "../protocol";
import type { Connection } from "../server/connection";
import { setting } from "../settings";

/** The change has to reach the server first, and a burst of keys needs only one answer. */
const ASK_AFTER_MS = 15;

export class NextEditMark implements vscode.Disposable {
  private shown: NextEdit | null = null;
  /** A key took the mark away and it may come back, so Escape is still meant for it. */
  private isSuspended = false;
  private asked = 0;
  private timer: NodeJS.Timeout | undefined;
  /** Tabs wait their turn, so that a quick second one is not taken for indentation. */
  private turn = Promise.resolve();
  private waiting = 0;
  private readonly place = vscode.window.createTextEditorDecorationType({
    backgroundColor: new vscode.ThemeColor("editor.wordHighlightStrongBackground"),
    outline: "1px dashed",
    outlineColor: new vscode.ThemeColor("editorInfo.foreground"),
    overviewRulerColor: new vscode.ThemeColor("editorInfo.foreground"),
  });
  private readonly note = vscode.window.createTextEditorDecorationType({
    after: {
      margin: "0 0 0 2em",
      fontStyle: "italic",
      color: new vscode.ThemeColor("editorInfo.foreground"),
    },
  });
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly connection: Connection) {
    this.subscriptions = vscode.Disposable.from(
      this.place,
      this.note,
      connection.onState(() => this.show(null)),
      connection.onSettings(() => this.show(null)),
      vscode.workspace.onDidChangeTextDocument((event) => this.changed(event)),
      vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
      vscode.window.onDidChangeTextEditorSelection(() => this.shown && this.draw()),
    );
  }

  /** Tab. The key's context lags behind the editor, so the key may be indentation after all. */
  async accept(): Promise<void> {
    if (this.waiting === 0 && !this.takesTab()) return vscode.commands.executeCommand("tab");
    this.waiting++;
    const applied = this.turn.then(() => this.apply());
    this.turn = applied.catch(() => undefined);
    await applied.finally(() => {
      this.waiting--;
      this.draw();
    });
  }

  /** Escape. */
  dismiss(): void {
    this.connection.send("burnish/dismissNextEdit", {});
    this.show(null);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  private changed({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    if (document.languageId !== "python" || contentChanges.length === 0) return;
    if (isHistory(document.uri.toString()) || !setting("nextEdit.enabled")) return;
    this.show(null, this.isSuspended || this.shown !== null);
    // Undo and redo have a reason.
    if (reason) this.timer = setTimeout(() => this.dismiss(), ASK_AFTER_MS);
    else if (this.waiting === 0) this.timer = setTimeout(() => void this.ask(), ASK_AFTER_MS);
  }

  private async ask(): Promise<NextEdit | null> {
    const asked = ++this.asked;
    const next = await this.connection
      .request<NextEdit | null>("burnish/nextEdit")
      .catch(() => null);
    if (asked !== this.asked) return null;
    this.show(next);
    return next;
  }

  private async apply(): Promise<void> {
    const marked = this.shown;
    if (!marked) return;
    const uri = vscode.Uri.parse(marked.uri);
    const editor = await vscode.window.showTextDocument(uri, { preview: false });
    // The file may only now be open, so the server says again what is due in this very version.
    const next = await this.ask();
    if (next?.version !== editor.document.version || !isSameEdit(next, marked)) return;
    const range = rangeOf(next);
    if (await editor.edit((edit) => edit.replace(range, next.newText))) {
      editor.selection = selectionAfter(editor.document, next);
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    }
    await this.ask();
  }

  private show(next: NextEdit | null, isSuspended = false): void {
    clearTimeout(this.timer);
    this.asked++;
    if (!next && !this.shown && isSuspended === this.isSuspended) return;
    this.shown = next;
    this.isSuspended = isSuspended;
    this.draw();
  }

  private takesTab(): boolean {
    const editor = vscode.window.activeTextEditor;
    return this.shown !== null && editor?.document.languageId === "python" && !indents(editor);
  }

  private draw(): void {
    const next = this.shown;
    const takesTab = this.takesTab();
    const takesEscape = next !== null || this.isSuspended;
    void vscode.commands.executeCommand("setContext", "burnish.nextEditVisible", takesEscape);
    const key = takesTab || this.waiting > 0;
    void vscode.commands.executeCommand("setContext", "burnish.nextEditTakesTab", key);
    for (const editor of vscode.window.visibleTextEditors) {
      const places =
        next && isIn(editor.document, next) ? [markedRange(editor.document, next)] : [];
      const isActive = editor === vscode.window.activeTextEditor;
      editor.setDecorations(this.place, places);
      editor.setDecorations(this.note, next && takesTab && isActive ? [noteOn(editor, next)] : []);
    }
  }
}

/** Whether Tab would indent: before a line's text, or with a whole line or more selected. */
function indents({ document, selection }: vscode.TextEditor): boolean {
  const line = document.lineAt(selection.start);
  return (
    !selection.isSingleLine || selection.start.character <= line.firstNonWhitespaceCharacterIndex
  );
}

function isIn(document: vscode.TextDocument, { uri }: NextEdit): boolean {
  return document.uri.toString() === vscode.Uri.parse(uri).toString();
}

function isSameEdit(one: NextEdit, other: NextEdit): boolean {
  const [first, second] = [one, other].map(({ uri }) => vscode.Uri.parse(uri).toString());
  return first === second && one.summary === other.summary && rangeOf(one).isEqual(rangeOf(other));
}

function rangeOf({ range: { start, end } }: NextEdit): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

/** An insertion has no width, so the character before it is marked. */
function markedRange(document: vscode.TextDocument, next: NextEdit): vscode.Range {
  const range = rangeOf(next);
  if (!range.isEmpty) return range;
  return range.with(document.positionAt(document.offsetAt(range.start) - 1));
}

function noteOn(
  { document, selection }: vscode.TextEditor,
  next: NextEdit,
): vscode.DecorationOptions {
  const file = vscode.Uri.parse(next.uri).path.split("/").pop() ?? "";
  const line = next.range.start.line + 1;
  const where = isIn(document, next) ? `line ${line}` : `${file}:${line}`;
  const { end } = document.lineAt(selection.active).range;
  const after = { contentText: `Tab: ${next.summary} · ${where}` };
  return { range: new vscode.Range(end, end), renderOptions: { after } };
}

/** The placeholder, or else the end of the new text. */
function selectionAfter(document: vscode.TextDocument, next: NextEdit): vscode.Selection {
  const { newText, placeholder } = next;
  const within = placeholder ? newText.lastIndexOf(placeholder) : newText.length;
  const start = document.offsetAt(rangeOf(next).start) + within;
  const end = start + (placeholder?.length ?? 0);
  return new vscode.Selection(document.positionAt(start), document.positionAt(end));
}
