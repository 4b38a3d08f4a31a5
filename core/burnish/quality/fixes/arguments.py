"""Adding and removing a call's arguments, in the layout that it has."""

import ast
import re

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.syntax.source import STRING_OR_COMMENT, indentation

_COMMA = re.compile(r"[\s)]*,[ \t]*")


def with_arguments(site: FixSite, call: ast.Call, *added: str) -> Edit:
    """After the last. Where each argument has a line, so do these."""
    given, end = _in_order(call), site.span(call)[1] - 1
    if not given:
        return site.between(end, end, ", ".join(added))
    last, source = given[-1], site.file.source
    need(site.span(last)[1] <= end)  # A lone generator shares the call's brackets.
    tail = STRING_OR_COMMENT.sub(lambda it: " " * len(it[0]), source.text[site.span(last)[1] : end])
    at = site.span(last)[1] + len(tail.rstrip())
    line = source.lines[last.lineno - 1]
    margin = indentation(line)
    gap = f"\n{margin}" if last.lineno > call.lineno and last.col_offset == len(margin) else " "
    if not tail.rstrip().endswith(","):
        return site.between(at, at, "".join(f",{gap}{text}" for text in added))
    if gap != " " and "\n" in source.text[at:end]:
        at = source.text.index("\n", at)
    return site.between(at, at, "".join(f"{gap}{text}," for text in added))


def with_keywords(site: FixSite, call: ast.Call, **values: str) -> list[Edit]:
    """Each in place of the value that it has, or added."""
    known = {it.arg: it.value for it in call.keywords}
    edits = [site.replace(known[name], text) for name, text in values.items() if name in known]
    added = [f"{name}={text}" for name, text in values.items() if name not in known]
    return [*edits, with_arguments(site, call, *added)] if added else edits


def without_argument(site: FixSite, call: ast.Call, which: str | ast.expr) -> Edit:
    """`which` is a keyword, or a value given by position."""
    given, source = _in_order(call), site.file.source
    node = need(next((it for it in given if which in (it, getattr(it, "arg", None))), None))
    start, end = site.span(node)
    comma = _COMMA.match(source.text, end, site.span(call)[1] - 1)
    is_alone = not source.text[source.offset(node.lineno, 1) : start].strip()
    if comma and is_alone and source.text[comma.end()] == "\n":
        return site.between(source.offset(node.lineno, 1), comma.end() + 1, "")
    if comma:
        return site.between(start, comma.end(), "")
    before = source.text[:start].rstrip()
    return site.between(len(before) - 1 if before.endswith(",") else start, end, "")


def _in_order(call: ast.Call) -> list[ast.expr | ast.keyword]:
    given: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    return sorted(given, key=lambda it: (it.lineno, it.col_offset))
