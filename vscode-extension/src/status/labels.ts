/** What the status bar says. Tooltips are plain text. */
import { capitalised, projectsInWords, clockTime, counted } from "../plainText";
import { DIMENSIONS, type FileScore, type FileStatus, type ModelStatus } from "../protocol";
import { describeServer, type ServerState } from "../server/state";

export interface Label {
  text: string;
  tooltip: string;
  tone?: "dim" | "warning" | "error";
}

const STATE_ICONS: Record<ModelStatus["state"], string> = {
  downloading: "$(cloud-download)",
  loading: "$(loading~spin)",
  ready: "$(sparkle)",
  thinking: "$(loading~spin)",
  off: "$(circle-slash)",
  failed: "$(error)",
};

export function scoreLabel(server: ServerState, file: FileScore | undefined): Label {
  const tooltip = describeServer(server);
  if (server.kind === "missing")
    return { text: "$(ruby) Set up Burnish", tooltip, tone: "warning" };
  if (server.kind === "failed") return { text: "$(error) Burnish stopped", tooltip, tone: "error" };
  if (server.kind === "starting") return { text: "$(loading~spin) Burnish", tooltip };
  if (!file) return { text: "$(ruby) Burnish", tooltip: "This file has no score yet." };
  if (file.score === null) {
    return {
      text: "$(ruby) Burnish: not judged",
      tooltip: `This file has no score: ${file.error ?? "it is excluded"}`,
    };
  }
  const { score, change, dimensions } = file;
  const moved = change ? ` (${change > 0 ? "+" : "−"}${Math.abs(change)})` : "";
  const lines = [
    file.held && `The last score that could be judged. Now: ${file.error ?? ""}`,
    `This file scores ${score} of 100, with ${counted(file.findings, "finding")}.`,
    change &&
      `That is ${Math.abs(change)} ${change > 0 ? "more" : "less"} than at the last commit.`,
    ...(dimensions ? DIMENSIONS.map((name) => `${capitalised(name)}: ${dimensions[name]}`) : []),
  ];
  return {
    text: `$(ruby) Burnish ${score}${moved}`,
    tooltip: lines.filter(Boolean).join("\n"),
    tone: file.held ? "dim" : undefined,
  };
}

export function modelLabel(
  status: ModelStatus,
  installingEngine: boolean,
  file: FileStatus | undefined,
): Label {
  if (installingEngine) {
    return {
      text: "$(loading~spin) installing",
      tooltip: "The suggestion engine is being installed.",
    };
  }
  if (status.missingExtra) {
    return {
      text: "$(circle-slash) no engine",
      tooltip: "Suggestions need the engine. Click to install it.",
    };
  }
  if (status.snoozedUntil) {
    return {
      text: "$(bell-slash) snoozed",
      tooltip: `Suggestions are snoozed until ${clockTime(1000 * status.snoozedUntil)}.`,
    };
  }
  if (file?.excludedBy.length && status.state !== "off") {
    return {
      text: "$(exclude) excluded",
      tooltip: `This file gets no suggestions, as it matches ${file.excludedBy.join(" and ")}.`,
    };
  }
  const { state, progress, remote } = status;
  const percent =
    state === "downloading" && progress !== null ? ` ${Math.floor(100 * progress)}%` : "";
  const leaving = remote && state !== "off";
  const lines = [
    `Suggestions: ${state}${percent}`,
    status.detail && capitalised(status.detail),
    status.model && `Model: ${status.model}`,
    status.model && `Adapter: ${status.adapter ?? "none"}`,
    ...Object.entries(status.projects ?? {}).map(
      ([project, adapter]) => `In ${projectsInWords([project])}: ${adapter ?? "no adapter"}`,
    ),
    status.device && `It runs ${status.device}.`,
    status.limits,
    file?.recordable === false && "This file is not recorded: git or the project leaves it out.",
    leaving
      ? "Code is sent to the server in burnish.server.url, or else to the model's."
      : "Code stays on this machine.",
  ];
  return {
    text: `${STATE_ICONS[state]} ${state}${percent}${leaving ? " · code leaves this machine" : ""}`,
    tooltip: lines.filter(Boolean).join("\n"),
    tone: state === "failed" ? "error" : leaving ? "warning" : undefined,
  };
}
