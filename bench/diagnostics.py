"""Times the language server's diagnostics beside `ruff server`, and measures its memory.

    python bench/diagnostics.py [--edits N] [--files N] [--model NAME] [--project FOLDER] [SOURCE]

The files are the first 1,000 lines of modules under SOURCE (default: the standard library); the
long one is the first ten of them joined. Both servers get the same keys, at a human's pace, in the
middle of a function. Ruff is timed with the rules that Burnish takes from it, and with its
defaults. Burnish has no debounce, so nothing is subtracted. With --model, the start-up figure
includes the start of the inference server beside it. With --project, they lie in a copy of
that folder. Exits with 1 if a target is missed.
"""

import argparse
import ast
import compileall
import os
import random
import statistics
import sys
import sysconfig
import tempfile
import threading
import time
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import psutil
from ruff import find_ruff_bin

from burnish.quality.tools.ruff import RUFF

sys.path.insert(0, str(Path(__file__).parents[1]))
from bench.project import copy_project
from tests.lsp.client import Editor, edit, position
from tests.serving import stop_server

PUBLISH = "textDocument/publishDiagnostics"
LINES = 1000
MEGABYTE = 1024 * 1024
# From fast typing to pauses in which the slower analyzers start.
GAPS = (0.08, 0.12, 0.16, 0.25, 0.32, 0.6)
SERVED = {"suggestions": {"enabled": True}}


def pieces(source: Path):
    """Modules cut, at the end of a statement, to within 5% of 1,000 lines."""
    for path in sorted(source.rglob("*.py")):
        if {"site-packages", "test", "tests"} & set(path.relative_to(source).parts):
            continue
        try:
            text = path.read_text(encoding="utf-8")
            tree = ast.parse(text) if text.count("\n") >= LINES * 0.95 else None
        except (SyntaxError, ValueError):
            continue
        if tree is None or "from __future__" in text:
            continue
        members = [n for c in tree.body if isinstance(c, ast.ClassDef) for n in c.body]
        end = min((n.end_lineno for n in tree.body + members), key=lambda n: abs(n - LINES))
        if abs(end - LINES) <= LINES * 0.05 and any(functions(tree)):
            yield "\n".join(text.split("\n")[:end]) + "\n"


def functions(tree):
    return (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))


def middle_statement(text):
    """The line, from 0, and the column of a function's last statement near the middle."""
    last = [f.body[-1] for f in functions(ast.parse(text)) if f.body[-1].lineno > f.lineno]
    node = min(last, key=lambda node: abs(node.lineno - text.count("\n") / 2))
    return node.lineno - 1, node.col_offset


def published(editor, uri, since):
    """Wait for the diagnostics of the newest version, and give the time they came."""

    def arrival():
        for message in editor.messages[since:]:
            params = message["params"] if message.get("method") == PUBLISH else {}
            if (params.get("uri"), params.get("version")) == (uri, editor.versions[uri]):
                return message["time"]
        return None

    return editor.until(arrival, 300)


def waits(editor, folder, texts, edits):
    """Milliseconds from each key to its diagnostics. Each key makes a text not seen before."""
    gaps, found = random.Random(0), []
    for number, text in enumerate(texts):
        uri, since = (folder / f"typed_{number}.py").as_uri(), len(editor.messages)
        line, column = middle_statement(text)
        editor.open(uri, text)
        editor.change(uri, edit(" " * column + "print(1)\n", line, 0))
        published(editor, uri, since)
        if editor.received("burnish/score"):
            editor.settled(uri)  # The first waits for the project's index.
        time.sleep(max(GAPS))
        for _ in range(edits):
            since, sent = len(editor.messages), time.perf_counter()
            editor.change(uri, edit("1", line, column + len("print(")))
            found.append(1000 * (published(editor, uri, since) - sent))
            time.sleep(gaps.choice(GAPS))
        editor.close(uri)
    return found


def summary(name, found):
    slow = statistics.quantiles(found, n=20, method="inclusive")[-1]
    print(f"{name:<50}{statistics.median(found):8.1f} ms, 95% under {slow:.1f}")
    return statistics.median(found)


def start_ruff(folder, configuration):
    editor = Editor(folder, command=[find_ruff_bin(), "server"], options=configuration)
    time.sleep(0.2)
    return editor


def stop_model():
    stop_server(Path(os.environ["BURNISH_HOME"]))


def first_diagnostics(folder, text, settings):
    """Seconds from starting the process to the diagnostics of a 1,000-line file."""
    stop_model()
    with Editor(folder, settings) as editor:
        uri = editor.open((folder / "first.py").as_uri(), text)
        return published(editor, uri, 0) - editor.started


def following(folder):
    """Seconds from an edit in one open file to the finding that it causes in another."""
    sink, caller = (folder / "jobs.py").as_uri(), (folder / "views.py").as_uri()
    calls = "from jobs import run\n\n\ndef view(request):\n    return run({})\n"
    found = []
    with Editor(folder) as editor:
        editor.settled(editor.open(sink, "def run(text):\n    return eval(text)\n"))
        editor.settled(editor.open(caller, calls.format("'1'")))
        for given, level in [("request.GET['x']", 1), ("'1'", 3)] * 4:
            time.sleep(1)
            sent = time.perf_counter()
            editor.change(caller, calls.format(given))
            editor.until(lambda level=level: editor.diagnostics[sink][0]["severity"] == level)
            found.append(time.perf_counter() - sent)
    return statistics.median(found)


def family(editor):
    server = psutil.Process(editor.process.pid)
    return [server, *server.children(recursive=True)]


def footprint(folder, texts):
    """Resident megabytes with every file open and edited, and the idle share of one core."""
    with Editor(folder) as editor:
        uris = [editor.open((folder / f"m{n}.py").as_uri(), text) for n, text in enumerate(texts)]
        for uri in uris:
            editor.settled(uri)
        for uri, text in zip(uris, texts, strict=True):
            line, column = middle_statement(text)
            editor.change(uri, edit(" " * column + "print(1)\n", line, 0))
        for uri in uris:
            editor.settled(uri)
        time.sleep(2)
        before = sum(sum(process.cpu_times()[:2]) for process in family(editor))
        time.sleep(5)
        idle = (sum(sum(process.cpu_times()[:2]) for process in family(editor)) - before) / 5
        return sum(process.memory_info().rss for process in family(editor)) / MEGABYTE, idle


def while_generating(folder, texts, edits, model):
    """The waits while the model is asked, without a break, to complete another file."""
    with Editor(folder, SERVED | {"model": model}) as editor:
        uri = editor.open((folder / "asked.py").as_uri(), texts[-1])
        editor.until(
            lambda: any(s["state"] == "ready" for s in editor.received("burnish/status")), 900
        )
        finished, answers = threading.Event(), []

        def ask():
            statements = [f.body[-1] for f in functions(ast.parse(texts[-1]))]
            while not finished.is_set():
                node = statements[len(answers) % len(statements)]
                at = position(node.end_lineno - 1, node.end_col_offset)
                context = {"triggerKind": 1}
                params = {"textDocument": {"uri": uri}, "position": at, "context": context}
                answers.append(editor.request("textDocument/inlineCompletion", params, 300))

        asking = threading.Thread(target=ask)
        asking.start()
        try:
            found = waits(editor, folder, texts[:3], edits)
        finally:
            finished.set()
            asking.join()
    print(f"The model answered {len(answers)} requests meanwhile.")
    return found


def measure(arguments, folder):
    texts = list(islice(pieces(arguments.source), max(arguments.files, 10)))
    if len(texts) < max(arguments.files, 10):
        sys.exit(f"{arguments.source} has only {len(texts)} modules of 1,000 lines. Name another.")
    short, long, edits = texts[:10], ["".join(texts[:10])], arguments.edits
    medians = {}
    starters = {
        "ruff server, default rules": lambda: start_ruff(folder, {}),
        "ruff server, Burnish's rules": lambda: start_ruff(folder, RUFF.options()),
        "burnish lsp": lambda: Editor(folder),
    }
    for name, start in starters.items():
        with start() as editor:
            medians[name] = (
                summary(f"{name}, 1,000 lines", waits(editor, folder, short, edits)),
                summary(f"{name}, 10,000 lines", waits(editor, folder, long, 4 * edits)),
            )
    if arguments.model:
        found = while_generating(folder, short, 3 * edits, arguments.model)
        summary("burnish lsp, 1,000 lines, while generating", found)
    settings = SERVED | {"model": arguments.model} if arguments.model else None
    start = statistics.median(first_diagnostics(folder, text, settings) for text in short[:5])
    stop_model()
    megabytes, idle = footprint(folder, texts[: arguments.files])
    default, same, ours = medians.values()
    print(f"Ratio to ruff with its default rules: {ours[0] / default[0]:.2f}")
    print(f"CPU when idle: {idle:.1%} of a core")
    return [
        ("Ratio to ruff with the same rules", ours[0] / same[0], 3),
        ("10,000 lines over 1,000", ours[1] / ours[0], 10),
        ("Seconds to the first diagnostics", start, 1),
        ("Seconds until another file follows", following(folder), 1),
        (f"Megabytes with {arguments.files} files open", megabytes, 300),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("source", nargs="?", type=Path, default=sysconfig.get_path("stdlib"))
    parser.add_argument("--edits", type=int, default=6, help="keys typed in each file")
    parser.add_argument("--files", type=int, default=50, help="files open for the memory figure")
    parser.add_argument("--model", help="also measure with this model serving")
    parser.add_argument("--project", type=Path, action="append", default=[])
    arguments = parser.parse_args()
    # pip compiles a wheel as it installs it, but not an editable install.
    for package in ("core", "lsp"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # A home of its own keeps these suggestions out of the user's feedback.
        os.environ["BURNISH_HOME"] = stack.enter_context(tempfile.TemporaryDirectory())
        stack.callback(stop_model)
        print(f"The project has {copy_project(arguments.project, folder):,} more lines.")
        results = measure(arguments, folder)
    for name, value, target in results:
        print(f"{name}: {value:.2f} (at most {target}){'' if value <= target else '  MISSED'}")
    return int(any(value > target for _, value, target in results))


if __name__ == "__main__":
    sys.exit(main())
