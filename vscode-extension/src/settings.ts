/**
 * The user's settings. In an untrusted workspace VS Code itself withholds the workspace's values
 * for those that package.json lists under `restrictedConfigurations`.
 */
import { homedir } from "node:os";
import * as vscode from "vscode";
import { expandPath } from "./setup/locate";

const RUFF_EXTENSION = "charliermarsh.ruff";

interface Settings {
  path: string;
  model: string;
  gpu: boolean;
  "server.url": string;
  "server.token": string;
  "suggestions.enabled": boolean;
  "suggestions.exclude": string[];
  "diagnostics.enabled": boolean;
  "diagnostics.changedOnly": boolean;
  "diagnostics.hideRuff": "auto" | "always" | "never";
  "lenses.enabled": boolean;
  "setup.python": string;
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
  return expandPath(value.trim(), { home: homedir(), workspace: trustedFolder() }, key !== "model");
}

/** The variables that every program started by the extension gets, beside the editor's own. */
export function childEnvironment(): NodeJS.ProcessEnv {
  return setting("gpu") ? {} : { BURNISH_GPU: "0" };
}

/** Write where the value in force comes from, or else the change would have no effect. */
export async function changeSetting(section: string, key: string, value: unknown): Promise<void> {
  const configuration = vscode.workspace.getConfiguration(section);
  const inWorkspace = configuration.inspect(key)?.workspaceValue !== undefined;
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await configuration.update(key, value, inWorkspace ? Workspace : Global);
}

/** The settings as the language server takes them. It checks their values. */
export function serverSettings(): object {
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
        enabled: setting("suggestions.enabled"),
        exclude: setting("suggestions.exclude"),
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
    },
  };
}
