/** The score and its dimensions over the last year's commits, and the hot spots. */
import { capitalised, counted } from "../plainText";
import { DIMENSIONS, type Trend, type TrendPoint } from "../protocol";
import type { PageState } from "../view/messages";
import { actions, button, type Child, html, note, section, shortList, svg } from "./elements";
import { row } from "./scores";

const HEIGHT = 20;
/** The least range of a line's axis, so that a move of one point does not look like a cliff. */
const MIN_RANGE = 5;
const FIRST_ROWS = 5;

const day = (point?: TrendPoint) =>
  new Date((point?.time ?? 0) * 1000).toLocaleDateString("en", {
    dateStyle: "medium",
    timeZone: "UTC",
  });

export function trendSection(trend: PageState["trend"]): HTMLElement {
  const toggle = button(
    { class: "action", "data-key": "toggle trend" },
    { type: "trend", wanted: !trend },
    trend ? "Hide the trend" : "Show the trend",
  );
  return section("trend", "Trend", ...content(trend), actions(toggle));
}

function content(trend: PageState["trend"]): Child[] {
  if (!trend) return [note("A year of commits, scored from git. The first time takes a while.")];
  if (trend === "scoring") return [note("Scoring past commits…")];
  return [
    ...trend.problems.map((problem) => note(capitalised(problem))),
    ...trend.trends.flatMap((each) => folder(each, trend.trends.length > 1)),
  ];
}

function folder({ folder: name, points, hotSpots }: Trend, isNamed: boolean): Child[] {
  const lines = [
    line("score", points, (point) => point.score),
    ...DIMENSIONS.map((each) => line(each, points, (point) => point.dimensions[each])),
    line("tests", points, (point) => point.tests),
  ];
  const spots = hotSpots.map((spot) => {
    const made = row(spot, spot.name, counted(spot.changes, "change"));
    made.dataset.key = `hot ${made.dataset.key ?? ""}`;
    return made;
  });
  const gaps = points.filter((point) => point.unjudged).length;
  return [
    note(`${isNamed ? `${name}: ` : ""}${day(points[0])} – ${day(points.at(-1))}`),
    html("table", { class: "dimensions trend" }, ...lines),
    gaps > 0 && note(`At ${counted(gaps, "commit")}, files that could not be judged count as 0.`),
    ...(spots.length > 0
      ? [
          note("Hot spots: poor functions that change often"),
          ...shortList(`hot-${name}`, spots, FIRST_ROWS),
        ]
      : []),
  ];
}

function line(
  name: string,
  points: TrendPoint[],
  figureOf: (point: TrendPoint) => number | null | undefined,
): Child {
  const known = points.flatMap((point) => {
    const figure = figureOf(point);
    return typeof figure === "number" ? [{ time: point.time, figure }] : [];
  });
  const [first, last] = [known[0], known.at(-1)];
  if (!first || !last) return false;
  const figures = known.map(({ figure }) => figure);
  const [low, high] = [Math.min(...figures), Math.max(...figures)];
  const range = Math.max(high - low, MIN_RANGE);
  const places = known.map(({ time, figure }) => [
    (100 * (time - first.time)) / (last.time - first.time || 1),
    HEIGHT * (0.5 - (figure - (low + high) / 2) / range),
  ]);
  const words = `${capitalised(name)} went from ${first.figure} to ${last.figure}, between ${low} and ${high}.`;
  const drawing = svg(
    "svg",
    {
      height: HEIGHT,
      viewBox: `0 0 100 ${HEIGHT}`,
      preserveAspectRatio: "none",
      role: "img",
      "aria-label": words,
    },
    svg("title", {}, words),
    svg("polyline", { points: places.join(" ") }),
  );
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, capitalised(name)),
    html("td", { class: "wide" }, drawing),
    html("td", {}, `${first.figure} → ${last.figure}`),
  );
}
