/** uv, which makes the environment, finds or fetches its Python, and installs into it. */
import { existsSync } from "node:fs";
import path from "node:path";
import type { Job } from "../jobs";
import { run } from "../programs";
import { findProgram } from "./locate";
import { downloadUv, UV_VERSION } from "./uvDownload";

export interface Work extends Job {
  log: (line: string) => void;
}

/** Run uv. Throws its complaint if it fails. */
export type Uv = (args: string[], env?: NodeJS.ProcessEnv) => Promise<void>;

const USUAL_INDEX = "https://pypi.org/simple";
/** Older ones have no `--torch-backend`. */
const TOO_OLD = /^uv 0\.[0-7]\./;
const WORTH_SHOWING = /^\s*((?:Downloading|Building) \S+(?: \([\d.]+\w+\))?)/;

/** The user's uv if it will do, or else one that is kept in `storage`. */
export async function findUv(
  storage: string,
  { index, env }: { index: string; env: NodeJS.ProcessEnv },
  work: Work,
): Promise<Uv> {
  const { UV_DEFAULT_INDEX, UV_INDEX_URL, PIP_INDEX_URL } = process.env;
  const chosen = index || UV_DEFAULT_INDEX || UV_INDEX_URL || PIP_INDEX_URL;
  const program = (await usersUv(work)) ?? (await ownUv(storage, chosen ?? USUAL_INDEX, work));
  work.log(`Installing with ${program}`);
  const usual = { UV_SYSTEM_CERTS: "1", ...env, ...(chosen && { UV_DEFAULT_INDEX: chosen }) };
  return async (args, more) => {
    const { status, stderr } = await run(program, args, {
      env: { ...usual, ...more },
      signal: work.signal,
      onLine(line) {
        work.log(line);
        const message = WORTH_SHOWING.exec(line)?.[1];
        if (message) work.report({ message });
      },
    });
    if (status !== 0) throw new Error(uvComplaint(stderr));
  };
}

/** uv gives its error over several lines, with the causes under it. */
export function uvComplaint(stderr: string): string {
  const said = /(?:^error:|×)([^]*)/m.exec(stderr)?.[1] ?? stderr;
  const text = said.replace(/[╰├│─▶]/g, " ").replace(/\s+/g, " ");
  const step = /os error (5|32)\)/.test(text)
    ? "Close the other VS Code windows, which are using Burnish"
    : "Check the network and the disk";
  return `uv failed: ${text.trim().slice(0, 500)} (${step}, then try again.)`;
}

async function usersUv(work: Work): Promise<string | undefined> {
  const found = await findProgram("uv");
  if (!found) return undefined;
  const { status, stdout } = await run(found, ["--version"], work);
  return status === 0 && !TOO_OLD.test(stdout) ? found : undefined;
}

async function ownUv(storage: string, index: string, work: Work): Promise<string> {
  const suffix = process.platform === "win32" ? ".exe" : "";
  const own = path.join(storage, `uv-${UV_VERSION}`, `uv${suffix}`);
  if (!existsSync(own)) await downloadUv(index, own, work);
  return own;
}
