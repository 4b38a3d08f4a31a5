"""Times the next edit over the language server, from the last key or from Tab to the offer.

    python -m bench.next_edit.timing [--files N] [SOURCE]

The files are the first 1,000 lines of modules under SOURCE (default: the standard library). An
offer is asked for after every key, as VS Code does. The same keys are also timed to their
diagnostics, with the next edit on and off.
"""

import argparse
import ast
import os
import sysconfig
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

from bench.diagnostics import functions, pieces, published, summary
from tests.lsp.client import Editor, edit

PACE = 0.12
OFFER = "burnish/nextEdit"


def scripts(text):
    """For each kind, the places to type at and the keys. Each needs a fresh text."""
    tree = ast.parse(text)
    calls = [it for it in ast.walk(tree) if isinstance(it, ast.Call)]
    called = defaultdict(list)
    for call in sorted(calls, key=lambda it: it.lineno):
        called[ast.unparse(call.func).removeprefix("self.")].append(call.func)
    own = (it for it in functions(tree) if it.args.args and not it.args.defaults)
    function = max(own, key=lambda it: len(called[it.name]))
    name_end = (function.lineno - 1, function.col_offset + len(f"def {function.name}"))
    last = function.args.args[-1]
    yield "a renamed function", [name_end], "_new"
    yield "a renamed parameter", [(last.lineno - 1, last.col_offset + len(last.arg))], "_new"
    yield "a new parameter", [(last.end_lineno - 1, last.end_col_offset)], ", extra"
    plain = (found for name, found in called.items() if "." in name)
    yield (
        "a repeated change",
        [(it.end_lineno - 1, it.end_col_offset) for it in max(plain, key=len)[:2]],
        "_new",
    )


def type_at(editor, uri, places, keys, waits):
    """Returns the last key's offer, and its milliseconds."""
    for line, column in places:
        for count, key in enumerate(keys):
            time.sleep(PACE)
            since, sent = len(editor.messages), time.perf_counter()
            editor.change(uri, edit(key, line, column + count))
            asked = editor.ask(OFFER, {})
            waits.append(1000 * (published(editor, uri, since) - sent))
            offer = editor.answer(asked)
    return offer, 1000 * (time.perf_counter() - sent)


def measure(folder, texts, *, enabled):
    found = defaultdict(list)
    with Editor(folder, {"nextEdit": {"enabled": enabled}}) as editor:
        for number, text in enumerate(texts):
            for kind, places, keys in scripts(text):
                uri = editor.open((folder / f"module_{number}.py").as_uri(), text)
                editor.settled(uri)
                offer, took = type_at(editor, uri, places, keys, found["diagnostics"])
                if offer and offer["uri"] == uri:
                    found[kind].append(took)
                    time.sleep(PACE)
                    sent = time.perf_counter()
                    editor.change(uri, {"range": offer["range"], "text": offer["newText"]})
                    if editor.request(OFFER, {}):
                        found["Tab"].append(1000 * (time.perf_counter() - sent))
                editor.close(uri)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("source", nargs="?", type=Path, default=sysconfig.get_path("stdlib"))
    parser.add_argument("--files", type=int, default=10)
    options = parser.parse_args()
    texts = list(islice(filter(str.isascii, pieces(options.source)), options.files))
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        os.environ["BURNISH_HOME"] = home
        for number, text in enumerate(texts):
            Path(folder, f"module_{number}.py").write_text(text)
        off, on = (measure(Path(folder), texts, enabled=it) for it in (False, True))
    summary("From a key to diagnostics, next edit off", off["diagnostics"])
    summary("From a key to diagnostics, next edit on", on.pop("diagnostics"))
    for kind, waits in on.items():
        summary(f"The offer after {kind} ({len(waits)})", waits)
    summary("All offers", [wait for waits in on.values() for wait in waits])


if __name__ == "__main__":
    main()
