"""What is typed, where, and at what pace. All of it is seeded, and the same for every assistant."""

import ast
import random
import re
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

KEY_SECONDS = 0.17
JUMP_SECONDS = 2.0
PAUSE_SHARE = 0.12
_PAIRS = {"(": ")", "[": "]", "{": "}", '"': '"', "'": "'"}
_KEY = re.compile(r"\n\s*|.")


@dataclass
class Stretch:
    """Some statements of a file, taken out to be typed again in an editor that closes brackets."""

    path: Path
    before: str
    wanted: str
    after: str
    typed: int = 0
    closers: str = field(default="")

    @property
    def prefix(self):
        return self.before + self.wanted[: self.typed]

    @property
    def suffix(self):
        return self.closers + self.after

    @property
    def rest(self):
        return self.wanted[self.typed :]

    def press_key(self):
        """Type one character. Enter brings the next line's indentation."""
        key = _KEY.match(self.rest).group()
        in_string = self.closers[:1] in ('"', "'")
        if key == self.closers[:1]:
            self.closers = self.closers[1:]
        elif key in _PAIRS and not in_string:
            self.closers = _PAIRS[key] + self.closers
        self.typed += len(key)

    def rhythm(self):
        """The seconds until the next key, and whether that is a pause to think."""
        chance = random.Random(f"{self.path.name}:{len(self.prefix)}")
        if chance.random() < PAUSE_SHARE:
            return chance.uniform(0.6, 1.5), True
        return KEY_SECONDS * chance.lognormvariate(0, 0.35), False


def stretch_of(hunk):
    """The typed part of a hunk of the history replay."""
    wanted = hunk.added[: hunk.size]
    indentation = wanted.removesuffix(wanted.lstrip())
    return Stretch(hunk.path, hunk.before + indentation, wanted.lstrip(), hunk.after)


def stretches(packages, characters, seed=0):
    """A load for other benchmarks: two stretches a file, the packages taking turns."""
    chance = random.Random(seed)
    files = [sorted(Path(find_spec(name).origin).parent.glob("*.py")) for name in packages]
    for listed in files:
        chance.shuffle(listed)
    chosen = []
    for path in (path for turn in zip(*files, strict=False) for path in turn):
        found = list(_stretches_in(path))
        for stretch in chance.sample(found, min(2, len(found))):
            if sum(len(s.wanted) for s in chosen) >= characters:
                return chosen
            chosen.append(stretch)
    return chosen


def _stretches_in(path):
    text = path.read_text(encoding="utf-8")
    lines = text.splitlines(keepends=True)
    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, ast.FunctionDef):
            continue
        body = node.body[1:] if ast.get_docstring(node) else node.body
        near = [s for s in body if body[-1].end_lineno - s.lineno < 5]
        if not near or near[0].lineno == body[-1].end_lineno:
            continue
        start = sum(map(len, lines[: near[0].lineno - 1])) + near[0].col_offset
        end = sum(map(len, lines[: body[-1].end_lineno])) - 1
        wanted = text[start:end]
        if wanted.isascii() and not re.search(r'"""|#|\\', wanted):
            yield Stretch(path, text[:start], wanted, text[end:])
