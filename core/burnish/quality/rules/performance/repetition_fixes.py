"""Fixes for a log message that is built by hand."""

import ast
import re

from burnish.index.summary import Danger, Trust
from burnish.quality.fixes.formats import Slot, literals_of, slots_of, written
from burnish.quality.fixes.logger import is_standard
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.performance.repetition import EAGER_LOGGING
from burnish.quality.rules.security.lines import LOG
from burnish.quality.semantic.calls import (
    Call,
    call_at,
)
from burnish.quality.semantic.taint.trust import trust_of


def _lazily(site: FixSite, call: Call, quoted: frozenset[ast.expr] = frozenset()) -> Edit:
    need(is_standard(site, call.receiver) and len(call.args) == 1 and call.method != "log")
    literals = literals_of(site, call.args[0])
    values = [it.code for it in slots_of(literals)]
    for literal in literals:
        literal.parts = [
            _mark(it, quoted) if isinstance(it, Slot) else it.replace("%", "%%")
            for it in literal.parts
        ]
    start, end = site.span(call.args[0])
    before = site.file.source.text[:start]
    need(values and before[site.span(call.node.func)[1] :].strip() == "(")
    gap = " " if call.args[0].lineno == call.node.lineno else "\n" + before.rpartition("\n")[2]
    return site.between(start, end, f",{gap}".join([written(literals), *values]))


def _mark(slot: Slot, quoted: frozenset[ast.expr]) -> str:
    if slot.spec:
        need(not slot.conversion and re.fullmatch(r"\d*d|\d*\.\d+f|f", slot.spec))
        return f"%{slot.spec}"
    return "%r" if slot.node in quoted else f"%{slot.conversion or 's'}"


@fixes(EAGER_LOGGING)
def _let_the_logger_format(site: FixSite) -> Fixes:
    calls = (call_at(site.scope, it) for it in site.path)
    call = need(next((it for it in calls if it and it.method == "debug"), None))
    yield site.fix("Let the logger fill in the values", _lazily(site, call))


@fixes(LOG)
def _quote_the_data(site: FixSite) -> Fixes:
    call, title = site.call, "Log the request's data with `repr`"

    def is_outside(node: ast.expr) -> bool:
        return trust_of(site.scope, node, Danger.LINE) is Trust.OUTSIDE

    if len(call.args) > 1:
        values = (it for it in call.args[1:] if is_outside(it))
        yield site.fix(title, *(site.replace(it, f"repr({site.text(it)})") for it in values))
        return
    literals = literals_of(site, call.args[0])
    exposed = frozenset(it.node for it in slots_of(literals) if is_outside(it.node))
    if is_standard(site, call.receiver):
        yield site.fix(title, _lazily(site, call, exposed))
    for literal in literals:
        literal.parts = [
            Slot(it.node, it.code, "r") if isinstance(it, Slot) and it.node in exposed else it
            for it in literal.parts
        ]
    yield site.fix(title, site.replace(call.args[0], written(literals)))
