"""What a project's ruff settings ask of the code that an edit writes."""

import re
import tomllib
from contextlib import suppress
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.paths import absolute, is_present, is_regular_file
from burnish.project.ruff_ignores import RuffFile, precision, ruff_files
from burnish.quality.model.style import Style
from burnish.quality.rules.catalogue import all_rules
from burnish.reading import read_file

_RUFFS_LINE_LENGTH = 88
_QUOTES = {"single": "'", "double": '"'}
_TARGET = re.compile(r"(?:py|[>~=]=\s*)(3)\.?(\d+)")


def style_for(path: Path) -> Style:
    """A later file wins over the one that it extends."""
    path = absolute(path)
    files = ruff_files(path)
    said = {key: value for file in files for key, value in file.style}
    length = said.get("line-length", _RUFFS_LINE_LENGTH if files else None)
    target = _TARGET.search(str(said.get("target-version") or _requires_python(path)))
    return Style(
        length if isinstance(length, int) else None,
        _QUOTES.get(str(said.get("quote-style") or said.get("inline-quotes"))),
        (int(target[1]), int(target[2])) if target else None,
        _unfixable(files),
        _unsafe(files),
    )


def _requires_python(path: Path) -> object:
    for folder in path.parents:
        if is_regular_file(file := folder / "pyproject.toml"):
            with suppress(BurnishError, ValueError, RecursionError, LookupError, TypeError):
                return tomllib.loads(read_file(file).decode("utf-8-sig"))["project"][
                    "requires-python"
                ]
        if is_present(folder / ".git"):
            break
    return ""


def _unsafe(files: tuple[RuffFile, ...]) -> frozenset[str]:
    selectors = [name for file in files for name in file.unsafe]
    rules = all_rules().values() if selectors else ()
    return frozenset(it.id for it in rules for code in it.codes if precision(selectors, code))


def _unfixable(files: tuple[RuffFile, ...]) -> frozenset[str]:
    """The rules of which ruff may not fix some code. The more precise selector wins."""
    allowed: tuple[str, ...] = ("ALL",)
    barred: tuple[str, ...] = ()
    for file in files:
        if file.fixable is not None:
            allowed, barred = file.fixable, ()
        allowed, barred = allowed + file.extend_fixable, barred + file.unfixable
    if (allowed, barred) == (("ALL",), ()):
        return frozenset()
    return frozenset(
        rule.id
        for rule in all_rules().values()
        for code in [it for it in rule.codes if it.isupper()] or [""]
        if precision(barred, code) >= precision(allowed, code)
    )
