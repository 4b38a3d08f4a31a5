/** When the language server is started again. */

const FIRST_DELAY_MS = 500;
const MAX_CRASHES = 4;
/** A server that ran this long was healthy, so its crash starts a new count. */
const HEALTHY_MS = 60_000;

export class Restarts {
  private running: Promise<void> | undefined;
  private wanted = false;
  private ended = false;
  private timer: NodeJS.Timeout | undefined;
  private crashes = 0;
  private startedAt = 0;

  /** `restart` never runs twice at once, and must not reject. */
  constructor(private readonly restart: () => Promise<void>) {}

  /** Restart now. All the requests that arrive during a restart merge into one more. */
  request(): Promise<void> {
    this.crashes = 0;
    return this.merge();
  }

  /** Restart after a delay that doubles with each crash in a row. False if it has given up. */
  crashed(): boolean {
    if (Date.now() - this.startedAt >= HEALTHY_MS) this.crashes = 0;
    clearTimeout(this.timer);
    if (++this.crashes >= MAX_CRASHES) return false;
    this.timer = setTimeout(() => void this.merge(), FIRST_DELAY_MS * 2 ** (this.crashes - 1));
    return true;
  }

  /** Start nothing more. Resolves when a restart under way has finished. */
  async end(): Promise<void> {
    this.ended = true;
    clearTimeout(this.timer);
    await this.running;
  }

  private merge(): Promise<void> {
    if (this.ended) return Promise.resolve();
    this.wanted = true;
    return (this.running ??= this.drain());
  }

  private async drain(): Promise<void> {
    while (this.wanted && !this.ended) {
      this.wanted = false;
      clearTimeout(this.timer);
      this.startedAt = Date.now();
      await this.restart();
    }
    this.running = undefined;
  }
}
