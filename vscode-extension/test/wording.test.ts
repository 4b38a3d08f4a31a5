/** What the status bar, the progress bar and the charts make of the server's figures. */
import assert from "node:assert/strict";
import { it } from "node:test";
import { trainingProgress } from "../src/actions/trainingProgress";
import { pointsOf } from "../src/page/history";
import type { FileScore, ModelStatus } from "../src/protocol";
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
