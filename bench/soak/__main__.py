"""Three editors type while runs train and adapters swap. Exits with 1 if anything went wrong.

python -m bench.soak [--minutes 30] [--model NAME]

It works in a temporary home folder, and takes only the converted models from the usual one.
"""

import argparse
import os
import sys
import threading
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from bench.models import add_model_option, model_named, served
from bench.personal.corpus import package
from bench.replay.typist import stretches
from bench.soak.editors import Window
from bench.soak.learning import Runs, Swaps, first_adapter
from bench.soak.memory import Memory
from burnish.feedback.store import FeedbackStore
from burnish.system.home import home_folder
from tests.lsp.client import Editor

EDITORS = 3
PACKAGE = "rich"
_RUNS = 4
_SWAP_SECONDS = 20
_CHARACTERS = 100_000
_USUAL_LINES = ("Loading ", "Serving ")


def lay_out(root):
    """A copy of the package as a project, and the stretches to type in it."""
    package(PACKAGE).write(root, held_out=True)
    found = stretches([PACKAGE], _CHARACTERS)
    return [replace(stretch, path=root / PACKAGE / stretch.path.name) for stretch in found]


def together(activities, seconds):
    """Run each until the time is up or one fails, and give the failures."""
    ending = threading.Event()
    with ThreadPoolExecutor(len(activities)) as pool:
        running = {name: pool.submit(activity, ending) for name, activity in activities.items()}
        try:
            wait(running.values(), seconds, FIRST_EXCEPTION)
        finally:
            ending.set()
    return [f"{name}: {work.exception()!r}" for name, work in running.items() if work.exception()]


def open_windows(stack, root, places):
    windows = []
    for number in range(EDITORS):
        editor = stack.enter_context(Editor(root=root, settings={"suggestions": {"enabled": True}}))
        editor.open("untitled:start", "")
        editor.until(lambda it=editor: any(s["model"] for s in it.received("burnish/status")), 300)
        editor.messages.clear()
        windows.append(Window(f"editor {number + 1}", editor, places[number::EDITORS]))
    return windows


def check_records(windows):
    """Print what was expected beside what is stored, and give the differences."""
    with FeedbackStore() as store:
        store.database.verify()
        outcomes = {record.id: record.outcome for record in store.records()}
    offered = {id_ for window in windows for id_ in window.offered}
    taken = {id_ for window in windows for id_ in window.taken}
    counts = {
        "suggestions offered": (len(offered), len(offered & outcomes.keys())),
        "suggestions accepted": (len(taken), sum(outcomes.get(i) == "accepted" for i in taken)),
    }
    for name, (expected, stored) in counts.items():
        print(f"{name}: {expected}; stored as such: {stored}")
    print(f"records in all: {len(outcomes)}")
    errors = [f"store: {a - b} {name} are missing" for name, (a, b) in counts.items() if a != b]
    return errors if offered else ["store: no suggestion was offered, so nothing was checked"]


def soak(model, folder, seconds):
    """Print the figures, and give the errors."""
    places = lay_out(folder / "project")
    adapter = first_adapter(places)
    runs = Runs(seconds / 60 / _RUNS, folder / "train.log")
    with ExitStack() as stack:
        server = stack.enter_context(served(model))
        windows = open_windows(stack, folder / "project", places)
        swaps = Swaps(server, adapter, min(_SWAP_SECONDS, seconds / 5))
        fixed = {"server": server.process.pid} | {w.name: w.editor.process.pid for w in windows}
        memory = Memory(
            lambda: fixed | ({"trainer": runs.process.pid} if runs.process else {}), seconds
        )
        activities = {"trainer": runs.train_until, "swaps": swaps.swap_until}
        activities |= {"memory": memory.sample_until} | {w.name: w.type_until for w in windows}
        errors = together(activities, seconds)
        for window in windows:
            window.quit()
            errors += [f"{window.name}: {error}" for error in window.errors]
        unusual = [line for line in server.log.splitlines() if not line.startswith(_USUAL_LINES)]
    errors += [f"server: {line}" for line in unusual] + [f"trainer: {e}" for e in runs.errors]
    errors += [f"left running: {process}" for process in memory.survivors()]
    print(memory.table())
    print(f"keys: {sum(window.tally.keys for window in windows)}; adapter swaps: {swaps.count}")
    waits = [wait for window in windows for wait in window.tally.waits]
    print(f"wait in a pause: median {median(waits):.2f} s, longest {max(waits):.1f} s")
    print(f"runs that reached a verdict: {len(runs.verdicts)}", *runs.verdicts, sep="\n  ")
    return errors + check_records(windows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    add_model_option(parser)
    options = parser.parse_args()
    model, models = model_named(options.model), home_folder("models")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        os.environ |= {"BURNISH_HOME": str(folder / "home"), "BURNISH_MODEL": model.name}
        (home_folder() / "models").symlink_to(models)
        errors = soak(model, folder, 60 * options.minutes)
    print(f"errors: {len(errors)}", *errors, sep="\n  ")
    sys.exit(bool(errors))


main()
