"""The files that are typed or held out, and the places in them where the typist pauses."""

import ast
import random
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import accumulate, zip_longest
from pathlib import Path

from burnish.errors import BurnishError

TYPED_SHARE = 0.6
_LINES_A_STRETCH = 20
_MIN_LINES = 6
_TOKEN = re.compile(r"\w+|[^\w\s]+")


@dataclass(frozen=True)
class Stretch:
    """A part of a file, typed from its first pause to the end of the line that has its last.

    `pauses` are offsets in `text`. `habits` names the habit that starts at some of them.
    """

    name: str
    text: str
    pauses: tuple
    habits: dict = field(default_factory=dict)

    @property
    def end(self):
        return self.line_end(self.pauses[-1])

    def line_end(self, offset):
        return self.text.index("\n", offset)


@dataclass(frozen=True)
class Corpus:
    """No file has stretches on both sides. `files` has every file's text, by relative path.

    `habit_words` has, for each habit, the words that would give it away.
    """

    files: dict
    typed: list
    held_out: list
    habit_words: dict = field(default_factory=dict)

    def write(self, root, *, held_out):
        """Lay the project out. Without its held-out files, no prompt can hold a piece of one."""
        hidden = set() if held_out else {stretch.name for stretch in self.held_out}
        for name, text in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(b"" if name in hidden else text.encode())


def package(name):
    """An installed package. Its files take turns, so that any number of stretches is spread."""
    spec = find_spec(name) if name.isidentifier() else None
    if spec is None or not spec.submodule_search_locations:
        raise BurnishError(f"{name} is not an installed package. Name one, or habits, or weak.")
    folder = Path(spec.submodule_search_locations[0])
    files = {
        path.relative_to(folder.parent).as_posix(): path.read_text(encoding="utf-8") + "\n"
        for path in sorted(folder.rglob("*.py"))
    }
    chance = random.Random(name)
    by_file = [found for item in files.items() if (found := _stretches(*item, chance))]
    chance.shuffle(by_file)
    cut = round(TYPED_SHARE * len(by_file))
    return Corpus(files, _in_turns(by_file[:cut]), _in_turns(by_file[cut:]))


def pauses_in(line, start, chance):
    """After the indentation of the line at offset `start`, and before one of its later tokens."""
    first, *others = (start + token.start() for token in _TOKEN.finditer(line))
    return [first, chance.choice(others)] if others else [first]


def _in_turns(by_file):
    return [stretch for turn in zip_longest(*by_file) for stretch in turn if stretch]


def _stretches(name, text, chance):
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    code = [n for n in _code_lines(text) if lines[n].strip()[:1] not in ("", "#")]
    found = []
    for at in range(0, len(code) - _MIN_LINES + 1, _LINES_A_STRETCH):
        numbers = code[at : at + _LINES_A_STRETCH]
        pauses = [p for n in numbers for p in pauses_in(lines[n], starts[n], chance)]
        found.append(Stretch(name, text, tuple(pauses)))
    chance.shuffle(found)
    return found


def _code_lines(text):
    """The lines of functions and classes, from 0, less imports, docstrings and long strings."""
    inside, skipped = set(), set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            inside.update(range(node.lineno - 1, node.end_lineno))
        elif _is_skipped(node):
            skipped.update(range(node.lineno - 1, node.end_lineno))
    return sorted(inside - skipped)


def _is_skipped(node):
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    if isinstance(node, ast.Constant | ast.JoinedStr):
        return node.end_lineno > node.lineno
    return isinstance(node, ast.Import | ast.ImportFrom)
