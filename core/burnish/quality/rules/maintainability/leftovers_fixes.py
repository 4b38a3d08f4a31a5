"""Fixes for what earlier work left behind."""

import ast
import re

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.maintainability.leftovers import (
    COMMENTED_OUT_CODE,
    DEPRECATED_CALL,
    NEEDLESS_HANDLER,
)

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
        return 0 < line <= len(lines) and _is_code(lines[line - 1].strip())

    first, last = site.finding.line, site.finding.end_line
    while is_code(first - 1):
        first -= 1
    while is_code(last + 1):
        last += 1
    gone = [line for line in range(first, last + 1) if is_code(line)]
    is_apart = not "".join([*lines[max(first - 2, 0) : first - 1], *lines[last : last + 1]]).strip()
    gone += [last + 1] if is_apart and len(gone) > last - first and last + 1 < len(lines) else []
    yield site.fix("Remove the commented-out code", *(Edit(n, 1, n + 1, 1, "") for n in gone))


def _is_code(line: str) -> bool:
    if not line.startswith("#") or line.startswith("#!"):
        return False
    words = line.lstrip("#").strip()
    return bool(line.startswith("#    ") or (_CODE.search(words) and not _PROSE.match(words)))


@fixes(NEEDLESS_HANDLER)
def _drop_the_handler(site: FixSite) -> Fixes:
    """Only the last: an earlier one may keep its errors from a broader one."""
    handler = need(site.path[0] if isinstance(site.path[0], ast.ExceptHandler) else None)
    tried, title = site.node(ast.Try), "Remove the handler"
    need(tried.handlers[-1] is handler and not tried.orelse and len(handler.body) == 1)
    edits = [Edit(handler.lineno, 1, (handler.end_lineno or 0) + 1, 1, "")]
    if len(tried.handlers) == 1 and not tried.finalbody:
        extra = len(site.margin(tried.body[0])) - len(site.margin(tried))
        inside = set(range(tried.lineno + 1, handler.lineno)) - site.file.lines_in_strings
        moved = (n for n in sorted(inside) if site.file.source.lines[n - 1][:extra].isspace())
        edits += [
            Edit(tried.lineno, 1, tried.lineno + 1, 1, ""),
            *(Edit(n, 1, n, extra + 1, "") for n in moved),
        ]
    yield site.fix(title, *edits)


@fixes(DEPRECATED_CALL)
def _by_its_new_name(site: FixSite) -> Fixes:
    old = site.node(ast.Attribute)
    new = need(_RENAMED.get(old.attr))
    yield site.fix(f"Use `{new}`", site.rename(old, new))
