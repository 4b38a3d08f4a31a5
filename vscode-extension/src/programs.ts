/** Running other programs: without a shell, line by line, and so that cancelling ends their children. */
import { type ChildProcess, spawn } from "node:child_process";
import { homedir } from "node:os";
import { createInterface } from "node:readline";

/** A program, with the arguments that come before any others. */
export interface Program {
  file: string;
  args: string[];
}

export interface RunOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  onLine?: (line: string) => void;
}

export interface Finished {
  /** Null if the program could not be started, or a signal ended it. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** How long an interrupted program may take to save its work before it is killed. */
const GRACE_MS = 120_000;

/** Where programs run by default. Not the workspace, whose files could stand in for modules or models. */
export function neutralFolder(): string {
  return homedir();
}

/** Run a program to its end. Rejects only if `signal` aborts, and then after the program has gone. */
export async function run(
  program: string,
  args: readonly string[],
  { cwd = neutralFolder(), env, signal, onLine }: RunOptions = {},
): Promise<Finished> {
  signal?.throwIfAborted();
  const child = spawn(program, args, {
    cwd,
    env: {
      ...process.env,
      PYTHONIOENCODING: "utf-8",
      PYTHONUNBUFFERED: "1",
      NO_COLOR: "1",
      ...env,
    },
    stdio: ["ignore", "pipe", "pipe"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    createInterface({ input: child[stream], crlfDelay: Infinity }).on("line", (line) => {
      output[stream] += `${line}\n`;
      onLine?.(line);
    });
  }
  const cancel = () => interrupt(child);
  signal?.addEventListener("abort", cancel);
  const status = await new Promise<number | null>((resolve) => {
    child.on("close", (code, killer) => {
      // Its own last line, often a report of progress, would pass for the reason.
      if (killer)
        output.stderr += `It was killed (${killer}). Check that there is enough memory.\n`;
      resolve(code);
    });
    child.on("error", (error) => {
      output.stderr += `Cannot run ${program}: ${error.message}\n`;
      resolve(null);
    });
  });
  signal?.removeEventListener("abort", cancel);
  signal?.throwIfAborted();
  return { status, ...output };
}

function interrupt(child: ChildProcess): void {
  const { pid } = child;
  if (pid === undefined) return;
  if (process.platform === "win32") {
    void run("taskkill", ["/pid", String(pid), "/t", "/f"]);
    return;
  }
  signalGroup(pid, "SIGINT");
  const deadline = setTimeout(() => signalGroup(pid, "SIGKILL"), GRACE_MS);
  child.on("close", () => clearTimeout(deadline));
}

function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch {
    // The whole group has already ended.
  }
}

/** What a failed program gave as its reason: Burnish's message, or else its last line. */
export function complaint({ status, stdout, stderr }: Finished): string {
  const own = /^burnish: ([^]+)/m.exec(stderr)?.[1];
  const last = (stderr.trim() || stdout.trim()).split("\n").at(-1);
  return (own ?? last)?.trim() || `It ended with status ${String(status)}.`;
}
