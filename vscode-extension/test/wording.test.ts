/** What the status bar, the progress bar and the charts make of the server's figures. */
import assert from "node:assert/strict";
import { it } from "node:test";
import { trainingProgress, verdictOf } from "../src/actions/trainingProgress";
import { isDayOne } from "../src/page/dayOne";
import { pointsOf } from "../src/page/history";
import type { FileScore, ModelStatus, Schedule } from "../src/protocol";
import { modelLabel, scoreLabel } from "../src/status/labels";

const FILE: FileScore = {
  uri: "",
  score: 67,
  change: -5,
  dimensions: null,
  error: null,
  held: false,
  findings: 1,
};
const READY: ModelStatus = {
  state: "ready",
  detail: "",
  progress: null,
  model: "m",
  adapter: null,
  device: null,
  snoozedUntil: null,
  limits: null,
  remote: false,
  missingExtra: false,
};

const score = (changes: Partial<FileScore>) =>
  scoreLabel({ kind: "running" }, { ...FILE, ...changes });
const model = (changes: Partial<ModelStatus>) =>
  modelLabel({ ...READY, ...changes }, false, undefined);

it("shows a score with its change since the last commit", () => {
  assert.equal(score({}).text, "$(ruby) Burnish 67 (−5)");
  assert.equal(score({ score: 0, change: 0 }).text, "$(ruby) Burnish 0");
});

it("tells a score that is held, or absent, from a fresh one", () => {
  assert.equal(score({ held: true, error: "line 3" }).tone, "dim");
  assert.match(score({ score: null, error: "a NUL byte" }).tooltip, /no score: a NUL byte/);
});

it("shows how far a download has come, and why the model failed", () => {
  assert.match(model({ state: "downloading", progress: 0.429 }).text, /downloading 42%$/);
  assert.match(
    model({ state: "failed", detail: "the file is broken" }).tooltip,
    /The file is broken/,
  );
});

it("says when code leaves the machine", () => {
  assert.match(model({ remote: true }).text, /code leaves this machine/);
  assert.doesNotMatch(model({}).text, /leaves/);
  assert.match(model({ limits: "It has no adapters." }).tooltip, /no adapters/);
});

it("reads training's progress, and passes over other lines", () => {
  assert.deepEqual(
    trainingProgress('{"stage": "training", "step": 5, "steps": 20, "seconds_left": 61}'),
    {
      message: "Step 5 of 20, about 2 minutes left",
      fraction: 0.25,
    },
  );
  for (const line of ["UserWarning: x", "", "null", "3", '{"loss": 1}']) {
    assert.equal(trainingProgress(line), undefined);
  }
});

it("names the stage of mining, and parts a verdict from its figures", () => {
  assert.equal(trainingProgress('{"stage": "mining"}')?.message, "Mining");
  assert.deepEqual(verdictOf("It is better.\r\n12% more saved.\r\n"), {
    sentence: "It is better.",
    figures: "12% more saved.",
  });
  assert.deepEqual(verdictOf("It is better.\n"), { sentence: "It is better.", figures: "" });
});

it("leads with the project's history until there are records enough, or a verdict", () => {
  const fresh = { enabled: false, training: false, waitingFor: [], last: null };
  const leads = (changes: Partial<Schedule>, training = false) => {
    const schedule = { ...fresh, newRecords: 0, recordsNeeded: 200, ...changes };
    return isDayOne({ schedule, unfinished: null }, training);
  };
  const after = (outcome: "failed" | "refused") =>
    leads({ last: { time: 1, outcome, summary: "" } });
  assert.deepEqual([leads({}), leads({ newRecords: 5 }), after("failed")], [true, true, true]);
  assert.deepEqual(
    [leads({ newRecords: 200 }), leads({}, true), after("refused")],
    [false, false, false],
  );
});

it("says which projects have an adapter of their own", () => {
  const { tooltip } = model({ projects: { "/shop": "personal-1", "": null } });
  assert.match(tooltip, /In \/shop: personal-1\nIn files of no project: no adapter/);
});

it("adds up a day's rows, keeps gaps, and marks each change of adapter", () => {
  const day = (date: string, adapter: string | null) => ({
    date,
    adapter,
    shown: 4,
    accepted: 1,
    charactersSaved: 9,
  });
  const points = pointsOf([
    day("2026-03-28", null),
    day("2026-03-31", null),
    day("2026-03-31", "a"),
    day("2026-04-01", null),
  ]);
  assert.deepEqual(
    points.map(({ offset, shown, changedTo }) => [offset, shown, changedTo]),
    [
      [0, 4, undefined],
      [3, 8, "a"],
      [4, 4, "the base model"],
    ],
  );
});
