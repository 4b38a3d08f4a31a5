/** Training, its schedule, the adapters that it made, and the record that it learns from. */
import { projectsInWords } from "../plainText";
import type { Adapter, Learning, Schedule } from "../protocol";
import type { PageState } from "../view/messages";
import { isDayOne } from "./dayOne";
import { action, actions, bar, type Child, html, note, section, shortList } from "./elements";

const FIRST_ADAPTERS = 3;

const day = (seconds: number) =>
  new Date(1000 * seconds).toLocaleDateString("en", { dateStyle: "medium" });

const learnFromHistory = (primary: boolean) =>
  action("Learn from this project's history", "trainOnHistory", { primary });

export function dayOneSection(): HTMLElement {
  return section(
    "day-one",
    "Make it yours",
    note("Burnish can train on this project's commits today, on this machine."),
    actions(learnFromHistory(true)),
  );
}

export function trainingSection(learning: Learning, training: PageState["training"]): HTMLElement {
  const { schedule, unfinished } = learning;
  const isOffered = isDayOne(learning, training !== undefined);
  const elsewhere = !training && schedule?.training;
  const paused = !training && !elsewhere && unfinished;
  return section(
    "training",
    "Training",
    training && html("p", { class: "progress" }, training.message),
    training?.fraction !== undefined && bar(100 * training.fraction, "column"),
    elsewhere && note("A run is under way outside this window."),
    paused &&
      note(
        `A ${paused.kind} run stopped ` +
          (paused.step ? `after step ${paused.step}.` : "before its first checkpoint."),
      ),
    actions(
      training
        ? action("Cancel", "cancelTraining", { key: "train" })
        : !elsewhere && action("Train now", "train", { primary: !paused && !isOffered }),
      !training && !elsewhere && !isOffered && learnFromHistory(false),
      paused && action("Resume", "resumeTraining", { primary: true }),
      schedule?.enabled
        ? action("Stop the schedule", "turnScheduleOff", { key: "schedule" })
        : action("Schedule", "turnScheduleOn", { key: "schedule" }),
    ),
    ...(schedule ? scheduleNotes(schedule) : []),
  );
}

/** The gate's own words stand with the adapter. */
function scheduleNotes({ enabled, waitingFor, last }: Schedule): Child[] {
  const next =
    waitingFor.length > 0
      ? `The next run waits for ${waitingFor.join("; ")}.`
      : "The next run is due.";
  const outcomes = last && {
    promoted: "passed the gate.",
    refused: "did not pass the gate.",
    failed: `failed: ${last.summary}`,
  };
  return [
    enabled && note(next),
    outcomes && note(`The last run, on ${day(last.time)}, ${outcomes[last.outcome]}`),
  ];
}

export function adapterSection({ adapters, serving }: Learning, training: boolean): HTMLElement {
  const active = serving?.adapter;
  const target = serving?.rollback;
  const where = target?.projects ? ` in ${projectsInWords(target.projects)}` : "";
  const cards = adapters.map((adapter) => card(adapter, serving));
  return section(
    "adapters",
    "Adapters",
    !active && note("The base model is in use. Training for quality needs none of your records."),
    ...shortList("adapters", cards, FIRST_ADAPTERS),
    actions(
      target &&
        action(`Roll back to ${target.adapter ?? "the base model"}${where}`, "rollBackAdapter", {
          argument: target.from ?? "none",
        }),
      active &&
        (target?.adapter || where) &&
        action("Use the base model", "useAdapter", { argument: "none" }),
      !active && !training && action("Train for quality", "trainQuality"),
    ),
  );
}

/** Each base model has an active adapter of its own, and only one model is being served. */
function card(
  { id, base, created, active, projects, gate, verdict }: Adapter,
  serving: Learning["serving"],
): HTMLElement {
  const fits = !serving || base === serving.model;
  const judged = gate?.promoted === false ? "refused" : gate ? "passed" : "not gated";
  return html(
    "div",
    { class: active && fits ? "adapter active" : "adapter" },
    html(
      "div",
      { class: "spread" },
      html("strong", {}, id),
      html("span", { class: "tag" }, active && fits ? "active" : judged),
    ),
    note(`${base} · ${day(created)}`),
    fits && projects === null && note("Served in every project that has no choice of its own."),
    fits && !!projects?.length && note(`Served in ${projectsInWords(projects)}.`),
    verdict && html("p", {}, verdict),
    fits && !active && actions(action("Use", "useAdapter", { key: `use ${id}`, argument: id })),
  );
}

export function recordSection({ paused }: Learning): HTMLElement {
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
        ? action("Resume recording", "resumeRecording", { key: "pauseRecording" })
        : action("Pause", "pauseRecording"),
      action("Forget…", "forgetRecords"),
    ),
  );
}
