import type { JobProgress } from "../jobs";
import { capitalised, counted } from "../plainText";

interface Line {
  stage?: unknown;
  detail?: string;
  step?: number | null;
  steps?: number | null;
  seconds_left?: number | null;
}

/** What a finished run printed: one plain sentence, and then its figures. */
export function verdictOf(stdout: string): { sentence: string; figures: string } {
  const [sentence = "", ...rest] = stdout.trim().split(/\r?\n/);
  return { sentence, figures: rest.join("\n").trim() };
}

/** Read a line of `burnish train --progress json`. Libraries write other lines in between. */
export function trainingProgress(text: string): JobProgress | undefined {
  let line: Line | null;
  try {
    line = JSON.parse(text) as Line | null;
  } catch {
    return undefined;
  }
  if (typeof line?.stage !== "string") return undefined;
  const { step, steps, seconds_left: seconds } = line;
  const parts = [
    // The job's title already says that it is training.
    line.detail ?? (line.stage !== "training" && line.stage),
    step && (steps ? `step ${step} of ${steps}` : `step ${step}`),
    seconds && `about ${counted(Math.ceil(seconds / 60), "minute")} left`,
  ];
  return {
    message: capitalised(parts.filter(Boolean).join(", ")),
    fraction: step && steps ? step / steps : undefined,
  };
}
