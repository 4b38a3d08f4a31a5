/** The script of the Burnish view: it draws each state that the extension sends. */
import type { PageState } from "../view/messages";
import { suggestionSection } from "./charts";
import { isDayOne } from "./dayOne";
import { action, actions, type Child, html, note, send } from "./elements";
import { adapterSection, dayOneSection, recordSection, trainingSection } from "./learning";
import { scoreSections } from "./scores";
import { trendSection } from "./trend";

const REMEDIES = { install: "Install Burnish", restart: "Restart" };

function content({ workspace, learning, trend, notice, training }: PageState): Child[] {
  if (notice) {
    const { text, remedy } = notice;
    return [
      note(text),
      remedy &&
        actions(
          action(REMEDIES[remedy], remedy, { primary: true }),
          action("Show the log", "showLog"),
        ),
    ];
  }
  const problems = new Set([...(workspace?.problems ?? []), ...(learning?.problems ?? [])]);
  return [
    ...[...problems].map((problem) => html("p", { class: "problem" }, problem)),
    learning && isDayOne(learning, training !== undefined) && dayOneSection(),
    ...(workspace ? scoreSections(workspace) : [note("Scoring the workspace…")]),
    workspace && trendSection(trend),
    ...(learning
      ? [
          suggestionSection(learning.daily),
          trainingSection(learning, training),
          adapterSection(learning, training !== undefined),
          recordSection(learning),
        ]
      : []),
  ];
}

/** Replace only the parts that differ, so that progress does not disturb a click or a screen reader. */
function draw(state: PageState): void {
  const main = document.querySelector("main");
  if (!main) return;
  const focused = document.hasFocus() ? document.activeElement?.getAttribute("data-key") : null;
  const parts = [...html("main", {}, ...content(state)).children];
  for (const [index, part] of parts.entries()) {
    const old = main.children[index];
    if (!old) main.append(part);
    else if (!old.isEqualNode(part)) old.replaceWith(part);
  }
  while (main.children.length > parts.length) main.lastElementChild?.remove();
  if (focused)
    main
      .querySelector<HTMLElement>(`[data-key="${CSS.escape(focused)}"]`)
      ?.focus({ preventScroll: true });
}

window.addEventListener("message", ({ data }: MessageEvent<PageState>) => draw(data));
send({ type: "ready" });
