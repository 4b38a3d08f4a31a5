/** The page's building blocks. Strings only ever become text nodes and attribute values. */
import type { FromPage, PageCommand } from "../view/messages";

export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | undefined>;

/** Which folds the user has opened or closed. VS Code keeps this while the view is hidden. */
type Folds = Partial<Record<string, boolean>>;

const host = acquireVsCodeApi<Folds>();

export function send(message: FromPage): void {
  host.postMessage(message);
}

function filled<Made extends Element>(
  element: Made,
  attributes: Attributes,
  children: Child[],
): Made {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children.flatMap((child) => child || []));
  return element;
}

export function html(
  tag: keyof HTMLElementTagNameMap,
  attributes: Attributes,
  ...children: Child[]
): HTMLElement {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(
  tag: keyof SVGElementTagNameMap,
  attributes: Attributes,
  ...children: Child[]
): SVGElement {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function note(...children: Child[]): HTMLElement {
  return html("p", { class: "note" }, ...children);
}

/** `data-key` lets the focus return to the same control after the page is drawn again. */
export function button(
  attributes: Attributes & { "data-key": string },
  message: FromPage,
  ...children: Child[]
): HTMLElement {
  const element = html("button", attributes, ...children);
  // The second click of a double one might land on the button that has taken this one's place.
  element.addEventListener("click", ({ detail }) => detail < 2 && send(message));
  return element;
}

interface ActionOptions {
  key?: string;
  primary?: boolean;
  argument?: string;
}

/** The two buttons of a toggle share a `key`. */
export function action(
  label: string,
  command: PageCommand,
  { key = command, primary = false, argument }: ActionOptions = {},
): HTMLElement {
  return button(
    { class: primary ? "action primary" : "action", "data-key": key },
    { type: "command", command, argument },
    label,
  );
}

export function actions(...buttons: Child[]): HTMLElement {
  return html("div", { class: "actions" }, ...buttons);
}

export function fold(key: string, title: Child, open: boolean, ...children: Child[]): HTMLElement {
  const isOpen = host.getState()?.[key] ?? open;
  const details = html(
    "details",
    { id: key, open: isOpen ? "" : undefined },
    html("summary", { "data-key": key }, title),
    ...children,
  );
  details.addEventListener("toggle", () =>
    host.setState({ ...host.getState(), [key]: details.hasAttribute("open") }),
  );
  return details;
}

export function section(key: string, title: string, ...children: Child[]): HTMLElement {
  return fold(key, html("h2", {}, title), true, ...children);
}

/** A list of which only the first few rows show at first. */
export function shortList(key: string, rows: HTMLElement[], first: number): Child[] {
  const list = (items: HTMLElement[]) =>
    html("ul", {}, ...items.map((item) => html("li", {}, item)));
  const rest = rows.slice(first);
  return [
    list(rows.slice(0, first)),
    rest.length > 0 && fold(`more-${key}`, `${rest.length} more`, false, list(rest)),
  ];
}

/** A horizontal bar, filled from 0 to 100. */
export function bar(percent: number, tone: string): SVGElement {
  return svg(
    "svg",
    { class: "bar", "aria-hidden": "true" },
    svg("rect", { class: "track", width: "100%", height: "100%", rx: 3 }),
    svg("rect", { class: tone, width: `${percent}%`, height: "100%", rx: 3 }),
  );
}
