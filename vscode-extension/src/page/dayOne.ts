import type { Learning } from "../protocol";

/** Whether the user has too few records to train on, and no run has come to a verdict. */
export function isDayOne(
  { schedule, unfinished }: Pick<Learning, "schedule" | "unfinished">,
  training: boolean,
): boolean {
  if (!schedule || training || schedule.training || unfinished) return false;
  const isJudged = schedule.last !== null && schedule.last.outcome !== "failed";
  return !isJudged && schedule.newRecords < schedule.recordsNeeded;
}
