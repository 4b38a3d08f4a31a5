"""The time from asking for code actions to getting a checked fix, over LSP.

python -m bench.fix_latency FOLDER... [--findings N] [--by-hand]

It opens each file of 800 to 1,200 lines in its project, and asks at up to N findings. The text is
changed before each, so that no answer is remembered. No file is written. It asks as the light bulb
does, or --by-hand, which also works out the refactorings of the function around the finding.
"""

import argparse
import random
import statistics
import time
from pathlib import Path

import psutil

from burnish.project.scoring import score_paths
from tests.lsp.client import Editor, edit, span

LINES = range(800, 1201)


def processor_time(editor):
    server = psutil.Process(editor.process.pid)
    return sum(sum(it.cpu_times()[:2]) for it in (server, *server.children()))


def waits(editor, scored, most, trigger):
    """For each answer that holds a fix: whether it is the file's first, and its two times."""
    text, findings = scored.path.read_text("utf-8"), scored.report.findings
    uri, is_first = editor.open(scored.path.as_uri(), text), True
    for finding in random.Random(0).sample(findings, min(most, len(findings))):
        editor.change(uri, edit("\n", text.count("\n"), 0))
        editor.settled(uri)
        time.sleep(0.2)
        place = span(finding.line - 1, finding.column - 1)
        context = {"diagnostics": [], "triggerKind": trigger}
        used, asked = processor_time(editor), time.perf_counter()
        actions = editor.about("codeAction", uri, range=place, context=context)
        waited, used = time.perf_counter() - asked, processor_time(editor) - used
        kinds = [(it.get("data") or {}).get("edit", "") for it in actions]
        if any(it.startswith("fix.") for it in kinds):
            yield is_first, 1000 * waited, 1000 * used
        is_first &= not any(kinds)
    editor.close(uri)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", metavar="FOLDER", type=Path)
    parser.add_argument("--findings", type=int, default=12)
    parser.add_argument("--by-hand", dest="trigger", action="store_const", const=1, default=2)
    options = parser.parse_args()
    found = []
    for folder in map(Path.resolve, options.folders):
        long = [it for it in score_paths([folder]) if it.lines in LINES and it.path.suffix == ".py"]
        with Editor(folder) as editor:
            found += [
                it
                for scored in long
                for it in waits(editor, scored, options.findings, options.trigger)
            ]
    for name, wanted in {"all": (0, 1), "a file's first": (1,), "later": (0,)}.items():
        waited, used = zip(*(it[1:] for it in found if it[0] in wanted), strict=True)
        slow = statistics.quantiles(waited, n=10, method="inclusive")[-1]
        print(
            f"{name:<16}{len(waited):>4} fixes, median {statistics.median(waited):.0f} ms, "
            f"90% within {slow:.0f} ms; processor time, median {statistics.median(used):.0f} ms"
        )


if __name__ == "__main__":
    main()
