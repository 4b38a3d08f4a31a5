/** One part of the overview, fetched again whenever it is out of date and on show. */
import { messageOf } from "../plainText";

export class Latest<Value> {
  value: Value | undefined;
  /** Why there is no value. */
  fault: string | undefined;

  private stale = false;
  private fetching = false;

  constructor(
    private readonly fetch: () => Promise<Value>,
    private readonly isWanted: () => boolean,
    private readonly onNews: () => void,
  ) {}

  /** Requests during a fetch merge into one more. */
  async refresh(): Promise<void> {
    this.stale = true;
    if (this.fetching) return;
    this.fetching = true;
    while (this.stale && this.isWanted()) {
      this.stale = false;
      try {
        [this.value, this.fault] = [await this.fetch(), undefined];
      } catch (error) {
        [this.value, this.fault] = [undefined, messageOf(error)];
      }
      this.onNews();
    }
    this.fetching = false;
  }
}
