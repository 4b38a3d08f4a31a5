/** An engine counts as working only once it has written a few tokens with the model. */
import type { CommandLine } from "../actions/commandLine";
import type { Job } from "../jobs";
import { capitalised } from "../plainText";
import { complaint } from "../programs";

interface Part {
  name: string;
  state: string;
  detail: string;
  fix: string | null;
}

/** Fetches the model if need be. Gives the sentence that says what ran, and where. */
export async function tryModel(commandLine: CommandLine, { signal, report }: Job): Promise<string> {
  report({ message: "Trying the model" });
  const finished = await commandLine.run(["doctor", "--repair", "--json"], {
    signal,
    onLine(message) {
      if (/^(Downloading|Converting)\b/.test(message)) report({ message });
    },
  });
  if (!finished.stdout.trim()) throw new Error(capitalised(complaint(finished)));
  const { parts } = JSON.parse(finished.stdout) as { parts: Part[] };
  const sentence = ({ detail, fix }: Part) => `${detail}.${fix ? ` ${fix}` : ""}`;
  const [engine, model] = ["engine", "model"].map((name) => parts.find((it) => it.name === name));
  if (engine?.state !== "ok")
    throw new Error(`Suggestions do not work: ${engine ? sentence(engine) : complaint(finished)}`);
  const warning = model?.state === "warning" ? ` The model: ${sentence(model)}` : "";
  return `Suggestions work: ${sentence(engine)}${warning}`;
}
