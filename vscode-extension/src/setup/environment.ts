/** The extension's own virtual environment, which holds the wheel that the extension carries. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { type Program, run } from "../programs";
import { pythonIn } from "./platform";
import type { Uv, Work } from "./uv";

const LOCK_POLL_MS = 250;
/** torch has no build for later ones. */
const PYTHONS = ">=3.11,<3.15";
const SCORES = "import burnish, burnish_lsp.stdio; assert not burnish.score('x = 1').error";

export class OwnEnvironment {
  private readonly folder: string;
  private readonly python: string;
  /** Holds the digest of the installed wheel. Written last, so a broken-off install has none. */
  private readonly stamp: string;

  constructor(
    private readonly storage: string,
    private readonly wheelFolder: string,
  ) {
    this.folder = path.join(storage, "environment");
    this.python = pythonIn(this.folder, process.platform);
    this.stamp = path.join(this.folder, "burnish-wheel.sha256");
  }

  /** Burnish, if it is installed. A running `burnish.exe` could not be replaced on Windows. */
  get program(): Program | undefined {
    return existsSync(this.stamp)
      ? { file: this.python, args: ["-P", "-m", "burnish"] }
      : undefined;
  }

  /** Whether the extension now carries another wheel than the one installed. */
  async isOutdated(): Promise<boolean> {
    const installed = await readFile(this.stamp, "utf8").catch(() => "");
    return installed !== (await digest(await this.wheel()));
  }

  /** Install or repair. Extras that are already there are kept, unless their Python has gone. */
  async install(uv: Uv, chosenPython: string, work: Work): Promise<void> {
    const wheel = await this.wheel();
    const runs = async (code: string) =>
      (await run(this.python, ["-I", "-c", code], work)).status === 0;
    if (!(await runs(""))) {
      work.report({ message: "Making its environment" });
      await rm(this.folder, { recursive: true, force: true });
      await uv(["venv", "--no-project", "--python", chosenPython || PYTHONS, this.folder]);
    }
    const install = ["pip", "install", "--python", this.python, wheel];
    await uv([...install, "--reinstall-package", "burnish"]);
    // Other windows may be running the analyzers, so those are replaced only if they are damaged.
    if (!(await runs(SCORES))) await uv([...install, "--reinstall", "--no-cache"]);
    await writeFile(this.stamp, await digest(wheel));
  }

  /**
   * Run `change` once no other installation, of this window or another, is under way: two at
   * once ruin an environment. `isNeeded` says whether the other has left anything to do.
   */
  async exclusively(
    work: Work,
    change: () => Promise<void>,
    isNeeded = () => Promise.resolve(true),
  ): Promise<void> {
    await mkdir(this.storage, { recursive: true });
    let release;
    while (!(release = await this.tryLock(work))) {
      work.report({ message: "Waiting for another part of Burnish to be installed" });
      await setTimeout(LOCK_POLL_MS, undefined, { signal: work.signal });
      if (!(await isNeeded())) return;
    }
    try {
      if (await isNeeded()) await change();
    } finally {
      await release().catch(() => undefined);
    }
  }

  private async tryLock(work: Work): Promise<(() => Promise<void>) | undefined> {
    try {
      return await lock(this.folder, {
        realpath: false,
        stale: 30_000,
        onCompromised: (error) => work.log(`The installation's lock was lost: ${error.message}`),
      });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
      return undefined;
    }
  }

  private async wheel(): Promise<string> {
    const name = (await readdir(this.wheelFolder)).find((entry) => entry.endsWith(".whl"));
    if (!name)
      throw new Error(
        "This build of the extension carries no wheel. Make it with `npm run package`.",
      );
    return path.join(this.wheelFolder, name);
  }
}

async function digest(file: string): Promise<string> {
  return createHash("sha256")
    .update(await readFile(file))
    .digest("hex");
}
