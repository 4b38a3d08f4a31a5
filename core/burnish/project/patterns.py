"""Path patterns in the syntax of `.gitignore`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePath

# pathspec also matches all that lies below a match. Not with this after both pattern and path.
_ITSELF = "/\0"


@dataclass(frozen=True)
class _Pattern:
    line: str
    test: Callable[[str], bool]
    selects: bool
    folders_only: bool
    anchored: bool

    def matches(self, relative: str, is_folder: bool) -> bool:
        if self.folders_only and not is_folder:
            return False
        return self.test(relative + _ITSELF if self.anchored else relative.rpartition("/")[2])


@dataclass(frozen=True)
class Patterns:
    """A list of patterns, in which the last that matches decides. `lines` are as a user wrote."""

    _last_first: tuple[_Pattern, ...] = ()
    lines: tuple[str, ...] = ()

    def decide(self, relative: str, is_folder: bool) -> bool | None:
        """Whether this entry is selected, whatever the folders above it are. None: no match."""
        for pattern in self._last_first:
            if pattern.matches(relative, is_folder):
                return pattern.selects
        return None

    def cover(self, relative: PurePath, is_folder: bool = False) -> bool:
        """Whether the entry, or a folder above it, is selected."""
        parts = relative.parts
        return any(
            self.decide("/".join(parts[:depth]), is_folder or depth < len(parts))
            for depth in range(1, len(parts) + 1)
        )

    def after(self, outer: "Patterns", way: str) -> "Patterns":
        """These on top of the patterns of a folder above, from which `way` leads here: `a/b/`."""

        def from_here(pattern: _Pattern) -> _Pattern:
            return replace(pattern, test=lambda path: pattern.test(way + path))

        inherited = (from_here(it) if it.anchored else it for it in outer._last_first)
        return replace(self, _last_first=(*self._last_first, *inherited))

    def each(self) -> Iterator[tuple[str, Callable[[str, bool], bool]]]:
        """Each line that is a pattern, with its test of a path and of whether that is a folder."""
        return ((pattern.line, pattern.matches) for pattern in self._last_first)

    @property
    def malformed(self) -> list[str]:
        """The lines that can match nothing."""
        sound = {pattern.line for pattern in self._last_first}
        return [line for line in self.lines if line not in sound]


def compile_patterns(lines: Iterable[str]) -> Patterns:
    """As in git, a blank line, a comment or a malformed pattern matches nothing."""
    compiled = [pattern for line in lines if (pattern := _compile(line))]
    return Patterns(tuple(reversed(compiled)))


@lru_cache(maxsize=64)
def user_patterns(lines: tuple[str, ...], root: Path) -> Patterns:
    """Patterns from settings, where people also write `./build`, `src\\a.py` or a full path."""
    compiled = ((line, _compile(_from_root(line, root))) for line in reversed(lines))
    return Patterns(tuple(replace(it, line=line) for line, it in compiled if it), lines)


def _from_root(line: str, root: PurePath) -> str:
    negation, text = ("!", line[1:]) if line.startswith("!") else ("", line)
    text = os.path.expanduser(text.strip())  # noqa: PTH111 - pathlib raises on an unknown ~user
    # A backslash is Windows' separator, unless it escapes a character of the syntax.
    text = re.sub(r"\\(?![\[\]?!# ])", "/", text)
    top = root.as_posix().rstrip("/")
    if top and os.path.normcase(f"{text}/").startswith(os.path.normcase(f"{top}/")):
        text = text[len(top) :].rstrip("/") or "/*"
    return "" if ".." in text.split("/") else negation + re.sub(r"^\.(?=/.)", "", text)


def _compile(line: str) -> _Pattern | None:
    from pathspec import GitIgnoreSpec

    text = line if line.endswith("\\ ") else line.rstrip()
    bare = text.removesuffix("/")
    is_anchored = "/" in bare
    itself = re.sub(r"/\*\*$", "/**/*", bare) + _ITSELF if is_anchored else bare
    try:
        patterns = GitIgnoreSpec.from_lines([itself], backend="simple").patterns
    except (ValueError, re.error):
        return None
    parsed = next((it for it in patterns if it.include is not None), None)
    if parsed is None:
        return None
    return _Pattern(
        line,
        lambda path: bool(parsed.match_file(path)),
        bool(parsed.include),
        bare != text,
        is_anchored,
    )
