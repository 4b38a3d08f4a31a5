/** Telling a language server that has stopped answering from one that is busy. */

const PATIENCE_MS = 5000;
export const PING_MS = 20_000;

/** A working server answers a ping at once, whatever it is analysing. */
export class Liveness {
  private timer: NodeJS.Timeout | undefined;
  private pinging = false;

  constructor(
    private readonly ping: () => Promise<unknown>,
    private readonly onHung: () => void,
  ) {}

  /** Pass a request's answer on. If it is slow in coming, see whether the server still lives. */
  async watch<Answer>(answer: Promise<Answer>): Promise<Answer> {
    const slow = setTimeout(() => this.check(), PATIENCE_MS);
    try {
      return await answer;
    } finally {
      clearTimeout(slow);
    }
  }

  end(): void {
    clearTimeout(this.timer);
  }

  private check(): void {
    if (this.pinging) return;
    this.pinging = true;
    this.timer = setTimeout(this.onHung, PING_MS);
    // An error is an answer too.
    void this.ping()
      .catch(() => undefined)
      .then(() => {
        this.pinging = false;
        this.end();
      });
  }
}
