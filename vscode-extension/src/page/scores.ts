/** The workspace's score, its dimensions, and its worst files and functions. */
import { capitalised, counted } from "../plainText";
import {
  DIMENSIONS,
  type Dimensions,
  type Overview,
  type Place,
  type WorkspaceScores,
} from "../protocol";
import { bar, button, type Child, html, note, section, shortList } from "./elements";

const FIRST_ROWS = 5;

function tone(score: number): string {
  if (score >= 90) return "good";
  return score >= 70 ? "fair" : "poor";
}

export function scoreSections({ workspace, problems }: Overview["workspace"]): Child[] {
  const files = workspace.files.map((file) =>
    row(file, file.path, counted(file.findings, "finding")),
  );
  const functions = workspace.functions.map((each) => row(each, each.name, each.path));
  return [
    section("workspace", "Workspace", ...figures(workspace, problems.length > 0)),
    workspace.unjudged > 0 && notJudgedSection(workspace),
    files.length > 0 && section("files", "Worst files", ...shortList("files", files, FIRST_ROWS)),
    functions.length > 0 &&
      section("functions", "Worst functions", ...shortList("functions", functions, FIRST_ROWS)),
  ];
}

function figures(workspace: WorkspaceScores, hasProblems: boolean): Child[] {
  const { score, dimensions, tests, judged, unjudged, findings } = workspace;
  if (score === null || !dimensions) {
    if (hasProblems) return [note("There is no score until that is fixed.")];
    return [note(unjudged ? "No file has a score." : "There are no Python files here to score.")];
  }
  const total = html(
    "p",
    { class: "total" },
    html("strong", { class: tone(score) }, String(score)),
    html(
      "span",
      { class: "note" },
      `of 100 · ${counted(findings, "finding")} in ${counted(judged, "file")}`,
    ),
  );
  return [
    total,
    dimensionTable(dimensions),
    tests !== null && note(`Tests score ${tests}, and are counted apart.`),
  ];
}

function notJudgedSection({ unjudged, notJudged }: WorkspaceScores): HTMLElement {
  const rows = notJudged.map(({ uri, line, path, error }) =>
    button(
      { class: "row", "data-key": `not judged ${uri}` },
      { type: "open", place: { uri, line } },
      html("span", { class: "name" }, path, html("span", { class: "note" }, `: ${error}`)),
    ),
  );
  return section(
    "not-judged",
    "Not judged",
    note(`${counted(unjudged, "file")} ${unjudged === 1 ? "counts" : "count"} as 0.`),
    ...shortList("not-judged", rows, FIRST_ROWS),
  );
}

function dimensionTable(dimensions: Dimensions): HTMLElement {
  const rows = DIMENSIONS.map((name) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, capitalised(name)),
      html("td", { class: "wide" }, bar(dimensions[name], tone(dimensions[name]))),
      html("td", {}, String(dimensions[name])),
    ),
  );
  return html("table", { class: "dimensions" }, ...rows);
}

export function row(
  { uri, line, cell, score }: Place & { score: number },
  name: string,
  detail: string,
): HTMLElement {
  const label = `${name}, ${detail}, score ${score}`;
  return button(
    { class: "row", "data-key": `${uri} ${name} ${line ?? ""}`, title: label, "aria-label": label },
    { type: "open", place: { uri, line, cell } },
    html("span", { class: `score ${tone(score)}` }, String(score)),
    html(
      "span",
      { class: "spread" },
      html("span", { class: "name" }, name),
      html("span", { class: "note" }, detail),
    ),
  );
}
