/** Two sources of ghost text hide each other's, so ask once which of them should suggest in Python. */
import * as vscode from "vscode";
import { notify, reportingFailure } from "../notices";
import type { Connection } from "../server/connection";
import { changeSetting, setting } from "../settings";
import { turnSuggestionsOff } from "./controls";

interface Assistant {
  name: string;
  ids: string[];
  /** Its setting that maps language ids to on or off, if it has one. */
  languages?: [section: string, key: string];
}

const ASSISTANTS: Assistant[] = [
  {
    name: "GitHub Copilot",
    ids: ["GitHub.copilot", "GitHub.copilot-chat"],
    languages: ["github.copilot", "enable"],
  },
  { name: "Windsurf", ids: ["Codeium.codeium"], languages: ["codeium", "enableConfig"] },
  { name: "Amazon Q", ids: ["AmazonWebServices.amazon-q-vscode"] },
  { name: "Cody", ids: ["sourcegraph.cody-ai"] },
  { name: "Continue", ids: ["Continue.continue"] },
  { name: "Gemini Code Assist", ids: ["Google.geminicodeassist"] },
  { name: "llama-vscode", ids: ["ggml-org.llama-vscode"] },
  { name: "Supermaven", ids: ["supermaven.supermaven"] },
  { name: "Tabby", ids: ["TabbyML.vscode-tabby"] },
  { name: "Tabnine", ids: ["TabNine.tabnine-vscode"] },
];

const ASKED = "askedAboutRivals";

/** Looks whenever Burnish becomes ready: another assistant may have been installed or activated since. */
export function askAboutOtherAssistants(
  connection: Connection,
  memory: vscode.Memento,
): vscode.Disposable {
  return connection.onStatus(({ state }) => {
    if (state !== "ready" || !setting("suggestions.enabled")) return;
    const asked = memory.get<string[]>(ASKED, []);
    const other = ASSISTANTS.find((each) => !asked.includes(each.name) && suggestsInPython(each));
    if (!other) return;
    void memory.update(ASKED, [...asked, other.name]);
    void reportingFailure(() => ask(other));
  });
}

function suggestsInPython(other: Assistant): boolean {
  if (!other.ids.some((id) => vscode.extensions.getExtension(id)?.isActive)) return false;
  const languages = languagesOf(other);
  return languages?.python ?? languages?.["*"] ?? true;
}

function languagesOf({ languages }: Assistant): Partial<Record<string, boolean>> | undefined {
  return languages && vscode.workspace.getConfiguration(languages[0]).get(languages[1]);
}

async function ask(other: Assistant): Promise<void> {
  const question = `${other.name} also shows ghost text. Which should suggest in Python?`;
  const answer = await vscode.window.showInformationMessage(
    question,
    "Burnish",
    other.name,
    "Both",
  );
  if (answer === other.name) await turnSuggestionsOff();
  if (answer !== "Burnish") return;
  const languages = languagesOf(other);
  if (other.languages && languages) {
    await changeSetting(...other.languages, { ...languages, python: false });
  } else {
    notify(
      "info",
      `Burnish cannot switch ${other.name} off for you. Turn its completions off in its settings.`,
    );
    await vscode.commands.executeCommand(
      "workbench.action.openSettings",
      `@ext:${other.ids.join(",")}`,
    );
  }
}
