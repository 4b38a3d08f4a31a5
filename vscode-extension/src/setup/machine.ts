/** What this machine is, as far as an installation depends on it. */
import { run } from "../programs";
import { findProgram } from "./locate";
import { type Machine, parseNvidia } from "./platform";

/** A broken driver makes nvidia-smi hang. */
const ANSWER_MS = 20_000;

export async function thisMachine(useGpu: boolean): Promise<Machine> {
  const machine = { platform: process.platform, arch: process.arch };
  const smi = useGpu && (await findProgram("nvidia-smi"));
  if (!smi) return machine;
  const ask = (...args: string[]) =>
    run(smi, args, { signal: AbortSignal.timeout(ANSWER_MS) }).then(
      ({ stdout }) => stdout,
      () => "",
    );
  const capabilities = await ask("--query-gpu=compute_cap", "--format=csv,noheader");
  return { ...machine, nvidia: parseNvidia(await ask(), capabilities) };
}
