"""Fixes for calls that leave something to the machine or to chance."""

import ast

from burnish.quality.fixes.arguments import with_arguments, with_keywords
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.expressions import (
    NAIVE_DATETIME,
    UNCHECKED_ZIP,
    UNSPECIFIED_ENCODING,
)
from burnish.quality.semantic.calls import (
    method_on,
)
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import table

# None of these compares a moment with another, which may be naive.
_ALONE = table(
    "strftime timestamp date year month day hour minute second weekday timetuple isocalendar"
)


@fixes(UNSPECIFIED_ENCODING)
def _utf8(site: FixSite) -> Fixes:
    need(not site.call.open_ended)
    yield site.fix("Use UTF-8", *with_keywords(site, site.call.node, encoding=site.string("utf-8")))


@fixes(UNCHECKED_ZIP)
def _strict(site: FixSite) -> Fixes:
    need(site.file.has_python(10))
    yield site.fix(
        "Raise if the lengths differ", with_arguments(site, site.call.node, "strict=True")
    )


@fixes(NAIVE_DATETIME)
def _aware(site: FixSite) -> Fixes:
    """Only where the moment meets no other, as an aware one cannot be compared with a naive."""
    call = site.call
    need(call.name.startswith("datetime.datetime.") and _stays_alone(site, call.node))
    if call.method in ("utcnow", "utcfromtimestamp"):
        is_short = (site.file.style.target or (3, 0)) >= (3, 11)
        zone = site.imported("datetime.UTC" if is_short else "datetime.timezone", by_name=True)
        aware = site.rename(call.node.func, "now" if call.method == "utcnow" else "fromtimestamp")
        argument = with_arguments(site, call.node, f"tz={zone}" + ("" if is_short else ".utc"))
        yield site.fix("Say that it is in UTC", aware, argument)
    else:
        now = [site.rename(call.node.func, "now")] if call.method == "today" else []
        yield site.fix("Say that it is in local time", *now, site.after(call.node, ".astimezone()"))


def _stays_alone(site: FixSite, node: ast.expr, depth: int = 3) -> bool:
    match parent := site.tree.parent(node):
        case ast.Attribute(attr="replace") if call := method_on(site.scope, node):
            return _stays_alone(site, call.node, depth)
        case ast.Attribute(attr=name):
            return name in _ALONE
        case ast.FormattedValue(format_spec=spec):
            return spec is not None
        case ast.BinOp(left, ast.Add() | ast.Sub(), right) if left is node:
            is_span = label_of(site.scope.follow(right)) in ("timedelta", "relativedelta")
            return is_span and _stays_alone(site, parent, depth)
        case ast.Assign([ast.Name(name)]) if site.is_own(name) and depth:
            reads = site.scope.bindings.reads.get(name, [])
            return all(_stays_alone(site, it, depth - 1) for it in reads)
    return False
