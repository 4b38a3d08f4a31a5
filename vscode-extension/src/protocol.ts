/** Burnish's additions to LSP, as docs/protocol.md describes them. */

export const DIMENSIONS = ["maintainability", "security", "performance", "reliability"] as const;
export type Dimensions = Record<(typeof DIMENSIONS)[number], number>;

/** `burnish/score` */
export interface FileScore {
  uri: string;
  score: number | null;
  change: number | null;
  dimensions: Dimensions | null;
  error: string | null;
  /** The text does not parse, and the figures are the last ones judged. */
  held: boolean;
  findings: number;
}

/** `burnish/status` */
export interface ModelStatus {
  state: "downloading" | "loading" | "ready" | "thinking" | "off" | "failed";
  detail: string | null;
  progress: number | null;
  model: string | null;
  /** That of the file that the user is in. */
  adapter: string | null;
  /** The adapter of each project that has its own. */
  projects?: Record<string, string | null> | null;
  device: string | null;
  limits: string | null;
  remote: boolean;
  missingExtra: boolean;
  snoozedUntil: number | null;
}

/** The answer to `burnish/fileStatus` */
export interface FileStatus {
  excludedBy: string[];
  recordable: boolean;
}

/** `burnish/hint` */
export interface Hints {
  uri: string;
  position: { line: number; character: number };
  hints: { insertText: string; hint: string }[];
}

/** The answer to `burnish/nextEdit`. `version` is null for a file that is not open. */
export interface NextEdit {
  uri: string;
  version: number | null;
  range: Record<"start" | "end", { line: number; character: number }>;
  newText: string;
  summary: string;
  placeholder: string | null;
}

/** `line` counts from 0. In a notebook it lies within `cell`, which counts from 1. */
export interface Place {
  uri: string;
  line?: number;
  cell?: number | null;
}

export interface WorkspaceScores {
  score: number | null;
  dimensions: Dimensions | null;
  /** The tests' score, which is no part of `score`. */
  tests: number | null;
  judged: number;
  unjudged: number;
  findings: number;
  files: { uri: string; path: string; score: number; findings: number }[];
  functions: (Place & { path: string; name: string; score: number })[];
  notJudged: (Place & { path: string; error: string })[];
}

/** A past commit's figures. `time` is in seconds since 1970. */
export interface TrendPoint {
  commit: string;
  time: number;
  score: number | null;
  dimensions: Partial<Dimensions>;
  tests: number | null;
  unjudged: number;
}

export interface Trend {
  folder: string;
  points: TrendPoint[];
  hotSpots: (Place & { path: string; name: string; score: number; changes: number })[];
}

export interface Day {
  date: string;
  adapter: string | null;
  shown: number;
  accepted: number;
  charactersSaved: number;
}

export interface Adapter {
  id: string;
  base: string;
  created: number;
  /** Whether an open project gets it. */
  active: boolean;
  /** Where it is served. Null is wherever no other one is. */
  projects: string[] | null;
  gate: { promoted?: boolean } | null;
  verdict: string | null;
}

export interface Schedule {
  enabled: boolean;
  /** Whether any process is training, the schedule's included. */
  training: boolean;
  newRecords: number;
  recordsNeeded: number;
  waitingFor: string[];
  last: { time: number; outcome: "promoted" | "refused" | "failed"; summary: string } | null;
}

/** What could not be read is null or empty, and `problems` says why. */
export interface Learning {
  daily: Day[];
  adapters: Adapter[];
  serving: {
    model: string;
    adapter: string | null;
    /** The projects that a choice in this window is for. Null is all. */
    projects: string[] | null;
    /** A rollback takes back the choice of `from`, and its `projects` then get `adapter`. */
    rollback: { adapter: string | null; from: string | null; projects: string[] | null } | null;
  } | null;
  unfinished: { id: string; kind: string; step: number } | null;
  paused: boolean | null;
  schedule: Schedule | null;
  problems: string[];
}

/** The answer to `burnish/overview` for each part. `burnish/changed` names one of them. */
export interface Overview {
  workspace: { workspace: WorkspaceScores; problems: string[] };
  learning: Learning;
  trend: { trends: Trend[]; problems: string[] };
}
