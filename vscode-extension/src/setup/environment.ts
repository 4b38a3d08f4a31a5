/** The extension's own virtual environment, which holds the wheel that the extension carries. */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { lock } from "proper-lockfile";
import { complaint, run } from "../programs";
import { pip, type Work } from "./pip";
import { findPython } from "./prerequisites";

const LOCK_POLL_MS = 250;

export class OwnEnvironment {
  private readonly folder: string;
  /** Holds the digest of the installed wheel. Written last, so a broken-off install has none. */
  private readonly stamp: string;

  constructor(
    private readonly storage: string,
    private readonly wheelFolder: string,
  ) {
    this.folder = path.join(storage, "environment");
    this.stamp = path.join(this.folder, "burnish-wheel.sha256");
  }

  /** The `burnish` program, if it is installed. */
  get program(): string | undefined {
    return existsSync(this.stamp) ? this.script("burnish") : undefined;
  }

  /** Whether the extension now carries another wheel than the one installed. */
  async isOutdated(): Promise<boolean> {
    const installed = await readFile(this.stamp, "utf8").catch(() => "");
    return installed !== (await digest(await this.wheel()));
  }

  /** Install or repair. Extras that are already there are kept, unless their Python has gone. */
  async install(chosenPython: string, work: Work): Promise<void> {
    const python = this.script("python");
    const wheel = await this.wheel();
    const usable = (await run(python, ["-I", "-m", "pip", "--version"], work)).status === 0;
    if (!usable) await this.create(await findPython(chosenPython), work);
    await pip(python, ["install", "--no-compile", wheel], work);
    // pip keeps a copy that has the same version number, even one that is older or damaged.
    if (usable) await pip(python, ["install", "--force-reinstall", "--no-deps", wheel], work);
    await writeFile(this.stamp, await digest(wheel));
  }

  /**
   * Run `change` once no other installation, of this window or another, is under way: two pips at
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

  private async create(basePython: string, work: Work): Promise<void> {
    work.report({ message: "Making its environment" });
    work.log(`Making ${this.folder} from ${basePython}`);
    await rm(this.folder, { recursive: true, force: true });
    const made = await run(basePython, ["-I", "-m", "venv", this.folder], work);
    if (made.status !== 0) {
      throw new Error(
        `${basePython} could not make an environment in ${this.folder}: ${complaint(made)}`,
      );
    }
  }

  private script(name: string): string {
    return path.join(
      this.folder,
      process.platform === "win32" ? `Scripts/${name}.exe` : `bin/${name}`,
    );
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
