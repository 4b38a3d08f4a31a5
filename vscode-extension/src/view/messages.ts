/** What the extension and the view's page say to each other. */
import type { Overview, Place } from "../protocol";

export const PAGE_COMMANDS = [
  "install",
  "restart",
  "showLog",
  "train",
  "trainQuality",
  "cancelTraining",
  "turnScheduleOn",
  "turnScheduleOff",
  "rollBackAdapter",
  "pauseRecording",
  "resumeRecording",
  "forgetRecords",
] as const;

export type PageCommand = (typeof PAGE_COMMANDS)[number];

export type FromPage =
  { type: "ready" } | { type: "command"; command: PageCommand } | { type: "open"; place: Place };

export interface PageState {
  overview?: Overview;
  /** Why there is no overview, and what would mend that. */
  notice?: { text: string; remedy?: "install" | "restart" };
  training?: { message: string; fraction?: number };
}
