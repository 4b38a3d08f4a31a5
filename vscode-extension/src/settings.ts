/**
 * The user's settings. In an untrusted workspace VS Code itself withholds the workspace's values
 * for those that package.json lists under `restrictedConfigurations`.
 */
import { homedir } from "node:os";
import * as vscode from "vscode";
import { expandPath } from "./setup/locate";

const RUFF_EXTENSION = "charliermarsh.ruff";
const ADDRESS = /^\s*https?:\/\//i;

interface Settings {
  path: string;
  model: string;
  gpu: boolean;
  "server.url": string;
  "server.token": string;
  "suggestions.enabled": boolean;
  "suggestions.confidence": number;
  "diagnostics.enabled": boolean;
  "diagnostics.changedOnly": boolean;
  "diagnostics.hideRuff": "auto" | "always" | "never";
  "lenses.enabled": boolean;
  "nextEdit.enabled": boolean;
  "setup.python": string;
  "setup.packageIndex": string;
  "setup.engineIndex": string;
}

export function setting<Key extends keyof Settings>(key: Key): Settings[Key] {
  return vscode.workspace.getConfiguration("burnish").get(key) as Settings[Key];
}

/** The workspace's first folder, if it is trusted and on disk. */
export function trustedFolder(): string | undefined {
  const root = vscode.workspace.workspaceFolders?.[0]?.uri;
  return vscode.workspace.isTrusted && root?.scheme === "file" ? root.fsPath : undefined;
}

/** A setting that may name a file. It can reach into the workspace only if that is trusted. */
export function pathSetting(key: "path" | "model" | "setup.python"): string {
  const value: unknown = setting(key);
  if (typeof value !== "string") return "";
  if (key === "model" && ADDRESS.test(value)) {
    // All windows share the model, so no workspace may send the others' code away.
    const own = vscode.workspace.getConfiguration("burnish").inspect(key)?.globalValue;
    return own === value ? value.trim() : "";
  }
  return expandPath(value.trim(), { home: homedir(), workspace: trustedFolder() }, key !== "model");
}

/** The variables that every program started by the extension gets, beside the editor's own. */
export function childEnvironment(): NodeJS.ProcessEnv {
  const proxy = vscode.workspace.getConfiguration("http").get<string>("proxy");
  return {
    ...(!setting("gpu") && { BURNISH_GPU: "0" }),
    ...(proxy && { HTTPS_PROXY: proxy, https_proxy: proxy }),
  };
}

/** The patterns of `burnish.suggestions.exclude` in the user's settings, or in the workspace's. */
export function exclusionsIn(target: vscode.ConfigurationTarget): string[] {
  const values = vscode.workspace.getConfiguration("burnish").inspect("suggestions.exclude");
  const isUsers = target === vscode.ConfigurationTarget.Global;
  return [(isUsers ? values?.globalValue : values?.workspaceValue) ?? []].flat().map(String);
}

/** Write where the value in force comes from, or else the change would have no effect. */
export async function changeSetting(section: string, key: string, value: unknown): Promise<void> {
  const configuration = vscode.workspace.getConfiguration(section);
  const inWorkspace = configuration.inspect(key)?.workspaceValue !== undefined;
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration.update(key, value, inWorkspace ? Workspace : Global);
}

/** The settings as the language server takes them. It checks their values. */
export function serverSettings(engineIsChanging: boolean): object {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  const ruff = vscode.workspace.getConfiguration("ruff");
  const ruffIsLinting =
    vscode.extensions.getExtension(RUFF_EXTENSION) !== undefined &&
    ruff.get("enable") !== false &&
    ruff.get("lint.enable") !== false;
  const hideRuff = setting("diagnostics.hideRuff");
  const ruffCodes = (name: string) => ruff.get<string[] | null>(`lint.${name}`) ?? null;
  return {
    burnish: {
      model: pathSetting("model"),
      server: { url: setting("server.url"), token: setting("server.token") },
      suggestions: {
        enabled: !engineIsChanging && setting("suggestions.enabled"),
        confidence: setting("suggestions.confidence"),
        // The last pattern that matches decides, so no workspace can lift one of the user's.
        exclude: [...exclusionsIn(Workspace), ...exclusionsIn(Global)],
      },
      diagnostics: {
        enabled: setting("diagnostics.enabled"),
        changedOnly: setting("diagnostics.changedOnly"),
        hideRuff: hideRuff === "auto" ? ruffIsLinting : hideRuff === "always",
        ruff: {
          select: ruffCodes("select"),
          extendSelect: ruffCodes("extendSelect"),
          ignore: ruffCodes("ignore"),
        },
      },
      lenses: { enabled: setting("lenses.enabled") },
      nextEdit: { enabled: setting("nextEdit.enabled") },
    },
  };
}
