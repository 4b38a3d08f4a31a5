/** Getting uv from a package index, on a machine that may have no Python to install it with. */
import { createHash, randomUUID } from "node:crypto";
import { mkdir, rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { unzipSync } from "fflate";
import type { Job } from "../jobs";
import { messageOf } from "../plainText";

export const UV_VERSION = "0.13.15";

/** The platform tag and the SHA-256 of each wheel. The Linux ones are static, so any libc will do. */
const WHEELS: Partial<Record<string, [tag: string, sha256: string]>> = {
  "linux-x64": [
    "musllinux_1_1_x86_64",
    "cbcd4a8fac06e9877de0351aca0dc0a5960cbf4fb56a4033cdc294ffa5e63a18",
  ],
  "linux-arm64": [
    "musllinux_1_1_aarch64",
    "90cdd39dec3db716a6cfcc3b90747c380c47ec5b5996f3c68df472f58ec34e77",
  ],
  "darwin-x64": [
    "macosx_10_12_x86_64",
    "c3ca48aa0e7c8a9af3af6317f4e9c7be139df337a0bb3c6259512cc650f18680",
  ],
  "darwin-arm64": [
    "macosx_11_0_arm64",
    "ad07db18d9b73584fdd080232756121175c8444f09a1c2198c5652f5ff28a796",
  ],
  "win32-x64": ["win_amd64", "6183584b554ee33119f58fde4fb7b30bbabc31515a8b4f6bcc7933dc9810c97b"],
  "win32-arm64": ["win_arm64", "cc51dc81a84f4213d005ba6f81e024da00b7e9ef9730c7f839c357b65ab8f9f1"],
};
const BY_HAND = "Or install uv yourself, so that it is on PATH.";
const PAUSES_MS = [200, 1000, 3000];
const STALL_MS = 60_000;

export function uvWheel(platform: string, arch: string): { tag: string; sha256: string } {
  const [tag, sha256] = WHEELS[`${platform}-${arch}`] ?? [];
  if (tag && sha256) return { tag, sha256 };
  throw new Error(`Burnish cannot fetch uv for ${platform} on ${arch}. Install uv on PATH.`);
}

/** Put uv's program at `target`. Only the very wheel that was pinned here is accepted. */
export async function downloadUv(index: string, target: string, job: Job): Promise<void> {
  const { tag, sha256 } = uvWheel(process.platform, process.arch);
  const page = new URL("uv/", index.replace(/\/*$/, "/"));
  job.report({ message: "Downloading uv" });
  let wheel;
  try {
    const links = (await download(page, job)).toString().matchAll(/href="([^"#]+)/g);
    const link = [...links].find(
      ([, href]) => href?.includes(`uv-${UV_VERSION}-`) && href.includes(`${tag}.whl`),
    )?.[1];
    if (!link) throw new Error(`it has no uv ${UV_VERSION}`);
    wheel = await download(new URL(link, page), job);
    if (createHash("sha256").update(wheel).digest("hex") !== sha256)
      throw new Error("the file arrived damaged");
  } catch (error) {
    job.signal.throwIfAborted();
    throw new Error(
      `uv cannot be downloaded from ${page.host}: ${messageOf(error)}. Check the network and ` +
        `the setting burnish.setup.packageIndex, then try again. ${BY_HAND}`,
      { cause: error },
    );
  }
  const files = unzipSync(wheel, { filter: ({ name }) => /\/scripts\/uv(\.exe)?$/.test(name) });
  const draft = `${target}.${randomUUID()}`;
  await mkdir(path.dirname(target), { recursive: true });
  await writeFile(draft, Object.values(files), { mode: 0o755 });
  await rename(draft, target);
}

/** After a break it goes on from where it was. */
async function download(url: URL, { signal }: Job): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  const size = () => chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  for (let failures = 0, most = 0; ; failures++) {
    try {
      await append(url, chunks, size(), signal);
      return Buffer.concat(chunks);
    } catch (error) {
      if (size() > most) [failures, most] = [0, size()];
      const pause = PAUSES_MS[failures];
      if (pause === undefined) throw (error as Error).cause ?? error;
      await setTimeout(pause, undefined, { signal });
    }
  }
}

async function append(url: URL, chunks: Uint8Array[], have: number, signal: AbortSignal) {
  const { username, password } = url;
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  // `fetch` refuses an address with a login in it.
  const response = await fetch(`${url.origin}${url.pathname}${url.search}`, {
    headers: {
      ...(username && { Authorization: `Basic ${login}` }),
      ...(have > 0 && { Range: `bytes=${have}-` }),
    },
    signal: AbortSignal.any([signal, AbortSignal.timeout(STALL_MS)]),
  });
  if (!response.ok || !response.body) throw new Error(`it answered ${response.status}`);
  if (response.status !== 206) chunks.length = 0;
  const reader = response.body.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read())
    chunks.push(read.value);
}
