"""Fixes for what earlier work left behind."""

import ast
import re

from burnish.quality.fixes.site import FixSite, need
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.maintainability.leftovers import COMMENTED_OUT_CODE, DEPRECATED_CALL

_CODE = re.compile(
    r"[=(){}\[\]]|[:,\\]$|^(?:return|pass|break|continue|import|from|raise|@)\b|^\W*$"
)
_PROSE = re.compile(
    r"(?!(?:for|if|elif|while|with|from|import|return|assert|raise|async|not)\b)"
    r"[A-Za-z]+:? [A-Za-z]+\b(?<!\bif|\bin|\bas)|\w+: ?ignore|noqa|TODO|FIXME"
)
_RENAMED = {
    "warn": "warning",
    "isSet": "is_set",
    "notifyAll": "notify_all",
    "currentThread": "current_thread",
}


@fixes(COMMENTED_OUT_CODE)
def _drop_the_code(site: FixSite) -> Fixes:
    """With the lines next to it that are code too. Sentences stay."""
    lines = site.file.source.lines

    def is_code(line: int) -> bool:
        text = lines[line - 1].strip() if 0 < line <= len(lines) else ""
        words = text.lstrip("#").strip()
        return (
            text[:1] == "#"
            and text[:2] != "#!"
            and bool(_CODE.search(words))
            and not _PROSE.match(words)
        )

    first, last = site.finding.line, site.finding.end_line
    while is_code(first - 1):
        first -= 1
    while is_code(last + 1):
        last += 1
    gone = [line for line in range(first, last + 1) if is_code(line)]
    is_apart = not "".join([*lines[max(first - 2, 0) : first - 1], *lines[last : last + 1]]).strip()
    gone += [last + 1] if is_apart and len(gone) > last - first and last + 1 < len(lines) else []
    yield site.fix("Remove the commented-out code", *(Edit(n, 1, n + 1, 1, "") for n in gone))


@fixes(DEPRECATED_CALL)
def _by_its_new_name(site: FixSite) -> Fixes:
    old = site.node(ast.Attribute)
    new = need(_RENAMED.get(old.attr))
    yield site.fix(f"Use `{new}`", site.rename(old, new))
