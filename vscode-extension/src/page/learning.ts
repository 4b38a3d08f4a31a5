/** Training, its schedule, the adapters that it made, and the record that it learns from. */
import type { Adapter, Overview, Schedule } from "../protocol";
import type { PageState } from "../view/messages";
import { action, actions, bar, type Child, html, note, section, shortList } from "./elements";

const FIRST_ADAPTERS = 3;

export function trainingSection(
  { schedule }: Overview,
  training: PageState["training"],
): HTMLElement {
  return section(
    "training",
    "Training",
    training
      ? html("p", { class: "progress" }, training.message)
      : schedule?.training && note("A run is under way outside this window."),
    training?.fraction !== undefined && bar(100 * training.fraction, "column"),
    actions(
      training
        ? action("Cancel", "cancelTraining", { key: "train" })
        : action("Train now", "train", { primary: true }),
      schedule?.enabled
        ? action("Stop the schedule", "turnScheduleOff", { key: "schedule" })
        : action("Schedule", "turnScheduleOn", { key: "schedule" }),
    ),
    ...(schedule ? scheduleNotes(schedule) : []),
  );
}

function scheduleNotes({ enabled, waitingFor, last }: Schedule): Child[] {
  const next =
    waitingFor.length > 0
      ? `The next run waits for ${waitingFor.join("; ")}.`
      : "The next run is due.";
  return [enabled && note(next), last && note(`Last run: ${last.summary}`)];
}

export function adapterSection({ adapters }: Overview, training: boolean): HTMLElement {
  const anyActive = adapters.some((adapter) => adapter.active);
  return section(
    "adapters",
    "Adapters",
    !anyActive &&
      note("The base model is suggesting. Training for quality needs none of your records."),
    ...shortList("adapters", adapters.map(card), FIRST_ADAPTERS),
    actions(
      anyActive
        ? action("Roll back", "rollBackAdapter", { key: "adapter" })
        : !training && action("Train for quality", "trainQuality", { key: "adapter" }),
    ),
  );
}

function card({ id, base, created, active, gate }: Adapter): HTMLElement {
  const date = new Date(1000 * created).toLocaleDateString("en", { dateStyle: "medium" });
  const verdict = gate?.promoted === false ? "refused" : gate && "passed";
  const tag = active ? "active" : verdict;
  return html(
    "div",
    { class: active ? "adapter active" : "adapter" },
    html(
      "div",
      { class: "spread" },
      html("strong", { class: "name", title: id }, id),
      tag && html("span", { class: "tag" }, tag),
    ),
    note(`${base} · ${date}`),
    html("p", {}, gate?.sentence ?? "It has not been through this machine's gate."),
  );
}

export function recordSection({ paused }: Overview): HTMLElement {
  return section(
    "records",
    "Your records",
    note(
      paused
        ? "Recording is paused."
        : "Suggestions and what you kept are recorded, on this machine only.",
    ),
    actions(
      paused
        ? action("Resume", "resumeRecording", { key: "pauseRecording" })
        : action("Pause", "pauseRecording"),
      action("Forget…", "forgetRecords"),
    ),
  );
}
