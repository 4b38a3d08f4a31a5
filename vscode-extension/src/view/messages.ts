/** What the extension and the view's page say to each other. */
import type { Overview, Place } from "../protocol";

export const PAGE_COMMANDS = [
  "install",
  "restart",
  "showLog",
  "train",
  "trainOnHistory",
  "trainQuality",
  "resumeTraining",
  "cancelTraining",
  "turnScheduleOn",
  "turnScheduleOff",
  "rollBackAdapter",
  "useAdapter",
  "pauseRecording",
  "resumeRecording",
  "forgetRecords",
] as const;

export type PageCommand = (typeof PAGE_COMMANDS)[number];

export type FromPage =
  | { type: "ready" }
  | { type: "command"; command: PageCommand; argument?: string }
  | { type: "trend"; wanted: boolean }
  | { type: "open"; place: Place };

export interface PageState {
  workspace?: Overview["workspace"];
  learning?: Overview["learning"];
  /** Absent until the user asks for it, as the first takes a while. */
  trend?: Overview["trend"] | "scoring";
  /** Why there is no overview, and what would fix that. */
  notice?: { text: string; remedy?: "install" | "restart" };
  training?: { message: string; fraction?: number };
}
