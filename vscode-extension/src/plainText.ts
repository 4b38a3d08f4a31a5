/** Keeping text from files and programs as text where VS Code would read markup in it. */

const ZERO_WIDTH_SPACE = "\u200b";

/** Notifications turn `[label](command:...)` into a link that runs the command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", `]${ZERO_WIDTH_SPACE}(`);
}

/** The status bar and quick picks turn `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", `$${ZERO_WIDTH_SPACE}(`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function clockTime(milliseconds: number): string {
  return new Date(milliseconds).toLocaleTimeString(undefined, { timeStyle: "short" });
}

/** Projects, as they follow "in". */
export function projectsInWords(projects: string[]): string {
  return projects.map((project) => project || "files of no project").join(", ");
}
