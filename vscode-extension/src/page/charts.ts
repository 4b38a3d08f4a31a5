/** Acceptance and characters saved over time, marked where the adapter changed. */
import { counted } from "../plainText";
import type { Day } from "../protocol";
import { fold, html, note, section, svg } from "./elements";
import { type Point, pointsOf } from "./history";

const HEIGHT = 56;
/** With fewer days than this, the columns would be as wide as the view. */
const MIN_DAYS = 7;

const acceptance = ({ accepted, shown }: Pick<Point, "accepted" | "shown">) =>
  Math.round((100 * accepted) / shown);
const shortDate = (date: string) =>
  new Date(date).toLocaleDateString("en", { day: "numeric", month: "short", timeZone: "UTC" });

export function suggestionSection(days: Day[]): HTMLElement {
  const points = pointsOf(days);
  if (points.length === 0) {
    return section(
      "suggestions",
      "Suggestions",
      note("The charts start with your first suggestion."),
    );
  }
  const sum = (key: "shown" | "accepted" | "charactersSaved") =>
    points.reduce((total, point) => total + point[key], 0);
  const overall = acceptance({ accepted: sum("accepted"), shown: sum("shown") });
  return section(
    "suggestions",
    "Suggestions",
    chart(
      "Accepted",
      `${overall}% of ${sum("shown").toLocaleString("en")}`,
      points,
      acceptance,
      "%",
    ),
    chart(
      "Characters saved",
      sum("charactersSaved").toLocaleString("en"),
      points,
      (point) => point.charactersSaved,
      "",
    ),
    points.some((point) => point.changedTo) &&
      note(html("span", { class: "key" }), "The adapter changed"),
    fold("daily", "As a table", false, table(points)),
  );
}

function chart(
  title: string,
  total: string,
  points: Point[],
  valueOf: (point: Point) => number,
  unit: string,
): HTMLElement {
  const days = (points.at(-1)?.offset ?? 0) + 1;
  const slot = 100 / Math.max(days, MIN_DAYS);
  const top = Math.max(...points.map(valueOf));
  const left = (point: Point) => 100 - (days - point.offset) * slot;
  const columns = points.map((point) => {
    const height = Math.max(1, (HEIGHT * valueOf(point)) / (top || 1));
    const box = {
      x: `${left(point) + 0.15 * slot}%`,
      width: `${0.7 * slot}%`,
      y: HEIGHT - height,
      height,
    };
    return svg(
      "rect",
      { class: "column", ...box },
      svg("title", {}, `${shortDate(point.date)}: ${valueOf(point)}${unit}`),
    );
  });
  const marks = points.map((point) => {
    const x = `${left(point)}%`;
    return (
      point.changedTo &&
      svg(
        "line",
        { class: "mark", x1: x, x2: x, y1: 0, y2: HEIGHT },
        svg("title", {}, `Changed to ${point.changedTo}`),
      )
    );
  });
  const dates = [...new Set([points[0], points.at(-1)])].map((point) =>
    shortDate(point?.date ?? ""),
  );
  const description = `${title}, on each of ${counted(points.length, "day")}. The table below has the figures.`;
  return html(
    "figure",
    {},
    html("figcaption", { class: "spread" }, html("span", {}, title), html("strong", {}, total)),
    svg(
      "svg",
      { class: "chart", height: HEIGHT, role: "img", "aria-label": description },
      ...columns,
      ...marks,
    ),
    html(
      "div",
      { class: "spread note" },
      html("span", {}, `Best day: ${top}${unit}`),
      html("span", {}, dates.join(" – ")),
    ),
  );
}

function table(points: Point[]): HTMLElement {
  const row = (tag: "th" | "td", cells: string[]) =>
    html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  return html(
    "table",
    { class: "days" },
    row("th", ["Day", "Shown", "Accepted", "Saved"]),
    ...points
      .toReversed()
      .flatMap((point) => [
        row("td", [
          shortDate(point.date),
          String(point.shown),
          `${acceptance(point)}%`,
          String(point.charactersSaved),
        ]),
        point.changedTo &&
          html(
            "tr",
            {},
            html("td", { colspan: 4, class: "note" }, `Changed to ${point.changedTo}`),
          ),
      ]),
  );
}
