/** A fresh VS Code (code-server in Chromium) with the packaged extension, and all its state in one folder. */
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import which from "which";
import { BURNISH, eventually, output, PATIENCE_MS, signal } from "./machine";

const USER_SETTINGS = "data/User/settings.json";
const QUIET_EDITOR = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.colorTheme": "Dark Modern",
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "json.schemaDownload.enable": false,
  "npm.fetchOnlinePackageInfo": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "telemetry.telemetryLevel": "off",
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
};

export function notebook(...cells: string[]): object {
  const cell = { cell_type: "code", metadata: {}, outputs: [], execution_count: null };
  const metadata = { language_info: { name: "python" } };
  return {
    nbformat: 4,
    nbformat_minor: 4,
    metadata,
    cells: cells.map((source) => ({ ...cell, source })),
  };
}

export class Session {
  private readonly codeServer = which.sync("code-server");
  readonly root = realpathSync(mkdtempSync(path.join(tmpdir(), "burnish-editor-")));
  readonly workspace = path.join(this.root, "project");
  readonly env: NodeJS.ProcessEnv = {
    ...process.env,
    BURNISH_HOME: path.join(this.root, "home"),
    BURNISH_MODEL: process.env.BURNISH_MODEL || "smollm2-135m",
    // The tests know what the bare model writes.
    BURNISH_SHIPPED_ADAPTERS: "0",
    // Or else VS Code takes PATH from a login shell.
    VSCODE_CLI: "1",
    EXTENSIONS_GALLERY: "{}",
    // The first-run test must find no Burnish, and code-server needs its own Node.
    PATH: [path.dirname(this.codeServer), ...(process.env.PATH ?? "").split(path.delimiter)]
      .filter((folder) => !existsSync(path.join(folder, "burnish")))
      .join(path.delimiter),
  };

  private settings: object = {};
  private server: ChildProcess | undefined;
  private browser: Browser | undefined;

  constructor() {
    this.write(USER_SETTINGS, QUIET_EDITOR);
  }

  /** Write a file. `name` is relative to the session's folder, in which `project` is the workspace. */
  write(name: string, content: string | object, mode?: number): string {
    const file = path.join(this.root, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content), { mode });
    return file;
  }

  read(name: string): string {
    return readFileSync(path.join(this.root, name), "utf8");
  }

  /** Change the workspace's settings, before the start or after it. */
  configure(settings: object): void {
    this.settings = { ...this.settings, ...settings };
    this.write("project/.vscode/settings.json", this.settings);
  }

  userSettings(): Record<string, unknown> {
    return JSON.parse(this.read(USER_SETTINGS)) as Record<string, unknown>;
  }

  /** A stand-in for another extension. Add it before the start. One with a command waits for that. */
  addExtension(id: string, contributes: object, source = ""): void {
    const [publisher, name] = id.split(".");
    const manifest = {
      publisher,
      name,
      version: "1.0.0",
      engines: { vscode: "^1.100.0" },
      contributes,
    };
    this.write(`extensions/${id}-1.0.0/package.json`, {
      ...manifest,
      main: "main.js",
      activationEvents: "commands" in contributes ? [] : ["*"],
    });
    this.write(`extensions/${id}-1.0.0/main.js`, source);
  }

  burnish(...args: string[]): Promise<string> {
    return output(BURNISH, args, this.env);
  }

  /** What the extension has written to its log. */
  log(): string {
    const logs = path.join(this.root, "data/logs");
    const names = existsSync(logs) ? readdirSync(logs, { recursive: true, encoding: "utf8" }) : [];
    return names
      .filter((name) => name.endsWith("Burnish.log"))
      .map((name) => readFileSync(path.join(logs, name), "utf8"))
      .join("");
  }

  async start({ trusted }: { trusted: boolean }): Promise<Page> {
    const folders = [
      ...["--config", this.write("code-server.yaml", "auth: none\n")],
      ...["--user-data-dir", path.join(this.root, "data")],
      ...["--extensions-dir", path.join(this.root, "extensions")],
    ];
    await output(
      this.codeServer,
      [...folders, "--install-extension", path.resolve("burnish.vsix")],
      this.env,
    );
    const flags = [
      "--bind-addr",
      "127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    if (trusted) flags.push("--disable-workspace-trust");
    this.server = spawn(this.codeServer, [...folders, ...flags], {
      env: this.env,
      stdio: ["ignore", "pipe", "ignore"],
    });
    let printed = "";
    this.server.stdout?.on("data", (chunk: Buffer) => (printed += chunk.toString()));
    this.browser = await chromium.launch({
      executablePath: which.sync("chromium"),
      args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    const url = await eventually(
      () => /http:\/\/127\.0\.0\.1:\d+/.exec(printed)?.[0] ?? assert.fail(printed),
    );
    const page = await this.browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE_MS);
    await page.goto(`${url}/?folder=${encodeURIComponent(this.workspace)}`);
    await page.locator(".explorer-item").first().waitFor();
    return page;
  }

  /** The processes that descend from code-server, each with its command line. */
  async processes(): Promise<{ pid: number; command: string }[]> {
    const table = (await output("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="]))
      .trim()
      .split("\n")
      .map((line) => {
        const [pid, parent, ...command] = line.trim().split(/\s+/);
        return { pid: Number(pid), parent: Number(parent), command: command.join(" ") };
      });
    const family = table.filter(({ pid }) => pid === this.server?.pid);
    for (const { pid } of family) family.push(...table.filter(({ parent }) => parent === pid));
    return family;
  }

  async end(): Promise<void> {
    const family = await this.processes();
    await this.browser?.close();
    for (const { pid } of family) signal(pid, "SIGKILL");
    // The inference server outlives the language server that started it.
    if (existsSync(path.join(this.root, "home/server.json")))
      await this.burnish("serve", "--stop").catch(() => "");
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
