"""The history replay at a typist's pace, with Burnish and then `llama-server`: waits and CPU time.

python -m bench.replay REPOSITORY [PATH/TO/llama-server] [--model NAME] [--lines N]
"""

import argparse
import asyncio

import numpy as np

from bench.history.commits import add_history_options, hunks, scratch_clone
from bench.models import RANDOM, add_model_option, model_named, served
from bench.peer import cpu_seconds, llama_server
from bench.replay.assistants import Burnish, Peer
from bench.replay.sitting import Tally, type_stretch
from bench.replay.typist import stretch_of
from tests.lsp.client import Editor


def replay(assistant, model_pid, root, options):
    tally, editor_pid = Tally(), assistant.editor.process.pid
    before = cpu_seconds(model_pid), cpu_seconds(editor_pid)

    async def type_all():
        for hunk in hunks(root, options.cut, options.lines):
            await type_stretch(assistant, stretch_of(hunk), tally)

    asyncio.run(type_all())
    tally.model_cpu = cpu_seconds(model_pid) - before[0]
    tally.editor_cpu = cpu_seconds(editor_pid) - before[1]
    return tally


def figures(tally):
    rows = {"keys": tally.keys, "pauses": len(tally.waits)}
    rows["pauses with a suggestion"] = len(tally.waits_shown)
    for name, waits in (("any answer", tally.waits), ("a suggestion", tally.waits_shown)):
        for label, share in (("median", 50), ("95th percentile", 95)):
            rows[f"ms to {name}, {label}"] = 1000 * np.percentile(waits or [np.nan], share)
    return rows | {
        "characters saved": tally.saved,
        "wrong characters shown": tally.wrong,
        "CPU s, inference server": tally.model_cpu,
        "CPU s, language server": tally.editor_cpu,
        "CPU s, both": tally.model_cpu + tally.editor_cpu,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_history_options(parser)
    parser.set_defaults(lines=40)
    parser.add_argument(
        "peer", nargs="?", help="llama-server, built from the binding's own llama.cpp"
    )
    add_model_option(parser)
    options = parser.parse_args()
    with scratch_clone(options.repository) as root:
        compare(model_named(options.model), root, options)


def compare(model, root, options):
    from burnish_server.inference.vocabulary import LlamaVocabulary

    with served(model) as server, Editor(root, {"suggestions": {"enabled": True}}) as editor:
        tuning = server.status()["tuning"]
        editor.open("untitled:start", "")
        editor.until(lambda: any(s["state"] == "ready" for s in editor.received("burnish/status")))
        ours = figures(replay(Burnish(editor), server.process.pid, root, options))
    if options.peer is None:
        print(*(f"{name:<38}{value:>9.0f}" for name, value in ours.items()), sep="\n")
        return
    with llama_server(options.peer, model, tuning) as (process, url), Editor(root) as editor:
        # Random weights are never sure, so Burnish stops at the first token. So must the peer.
        limit = {"tokens": 1} if options.model == RANDOM else {}
        peer = Peer(editor, url, LlamaVocabulary.load(model.gguf), tuning["budget"], **limit)
        theirs = figures(replay(peer, process.pid, root, options))
    print(f"{'':<38}{'Burnish':>9}{'peer':>9}{'ratio':>7}")
    for name, value in ours.items():
        ratio = value / theirs[name] if theirs[name] else np.nan
        print(f"{name:<38}{value:>9.0f}{theirs[name]:>9.0f}{ratio:>7.2f}")


main()
