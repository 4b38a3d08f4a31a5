/** The note beside ghost text that says what the suggestion would add, or that it was fixed. */
import * as vscode from "vscode";
import type { Middleware } from "vscode-languageclient/node";
import type { Hints } from "../protocol";
import type { Connection } from "../server/connection";

/**
 * VS Code does not tell an extension which ghost text it shows, or when it stops. So the note
 * covers all the suggestions of an answer, and goes at the next edit, move or Escape.
 */
export class QualityHint implements vscode.Disposable {
  private latest: Hints | undefined;
  private shown: { editor: vscode.TextEditor; position: vscode.Position } | undefined;
  private readonly style = vscode.window.createTextEditorDecorationType({
    after: { margin: "0 0 0 2em", fontStyle: "italic" },
  });
  private readonly subscriptions: vscode.Disposable;
  /** Whether the last request ran to its end and got no suggestion. */
  wasSilent = false;

  constructor(connection: Connection) {
    this.subscriptions = vscode.Disposable.from(
      this.style,
      connection.onHints((hints) => (this.latest = hints)),
      connection.onState(() => this.clear()),
      connection.onStatus(({ state }) => {
        if (state === "off") this.clear();
      }),
      vscode.window.onDidChangeActiveTextEditor(() => this.clear()),
      vscode.window.onDidChangeWindowState(({ focused }) => {
        if (!focused) this.clear();
      }),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (document === this.shown?.editor.document && contentChanges.length > 0) this.clear();
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (
          textEditor === this.shown?.editor &&
          !textEditor.selection.active.isEqual(this.shown.position)
        ) {
          this.clear();
        }
      }),
    );
  }

  readonly middleware: Middleware = {
    provideInlineCompletionItems: async (document, position, context, token, next) => {
      this.wasSilent = false;
      const answer = await next(document, position, context, token);
      if (!token.isCancellationRequested) {
        const items = (Array.isArray(answer) ? answer : answer?.items) ?? [];
        this.wasSilent = items.length === 0;
        this.show(
          document,
          position,
          items.filter((item) => isVisible(item, document, context)),
        );
      }
      return answer;
    },
  };

  /** Escape, while a note is showing. */
  async dismiss(): Promise<void> {
    this.clear();
    await vscode.commands.executeCommand("editor.action.inlineSuggest.hide");
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private show(
    document: vscode.TextDocument,
    position: vscode.Position,
    items: vscode.InlineCompletionItem[],
  ): void {
    this.clear();
    const editor = vscode.window.activeTextEditor;
    if (editor?.document !== document || !editor.selection.active.isEqual(position)) return;
    const hints = items.map(
      (item) => this.latest?.hints.find((h) => h.insertText === item.insertText)?.hint ?? "",
    );
    const notes = hints.flatMap((hint, index) =>
      hint ? [hints.length > 1 ? `#${index + 1} ${hint}` : hint] : [],
    );
    if (notes.length === 0) return;
    const adds = hints.some((hint) => hint.startsWith("adds"));
    const after = {
      contentText: notes.join(" · "),
      color: new vscode.ThemeColor(adds ? "editorWarning.foreground" : "editorInfo.foreground"),
    };
    const { end } = document.lineAt(position).range;
    editor.setDecorations(this.style, [
      { range: new vscode.Range(end, end), renderOptions: { after } },
    ]);
    this.shown = { editor, position };
    void vscode.commands.executeCommand("setContext", "burnish.hintVisible", true);
  }

  private clear(): void {
    if (!this.shown) return;
    this.shown.editor.setDecorations(this.style, []);
    this.shown = undefined;
    void vscode.commands.executeCommand("setContext", "burnish.hintVisible", false);
  }
}

/** While the list of completions is open, ghost text shows only if it extends the chosen entry. */
function isVisible(
  { insertText, range }: vscode.InlineCompletionItem,
  document: vscode.TextDocument,
  { selectedCompletionInfo: selected }: vscode.InlineCompletionContext,
): boolean {
  if (!selected || typeof insertText !== "string") return true;
  const line = document.lineAt(selected.range.start).text;
  const suggested = line.slice(0, (range ?? selected.range).start.character) + insertText;
  return suggested.startsWith(line.slice(0, selected.range.start.character) + selected.text);
}
