"""A second look at the ruff checks that also fire on sound code."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from burnish.quality.fixes.facts import NameUses
from burnish.quality.fixes.imports import alias_at, is_used_indirectly
from burnish.quality.fixes.safety import copies_what_cannot_change
from burnish.quality.model.finding import Finding
from burnish.quality.rules.maintainability.leftovers import COMMENTED_OUT_CODE
from burnish.quality.semantic.frameworks import CONDITION_TAKERS
from burnish.quality.semantic.site import Site, last_name
from burnish.quality.syntax.source import Source
from burnish.quality.tools.defaults import default_may_change

_CHANGES_WITH_EACH_CALL = re.compile(
    r"(utc)?now|today|time(_ns)?|monotonic|perf_counter|(local|gm|strf)time|uuid\d|rand\w*|choice"
    r"|uniform|urandom|token_\w+|getcwd|cwd|open|connect|input"
)
_KEEPS_A_CALLBACK = re.compile(
    r"append\w*|add\w*|insert|put\w*|submit|register\w*|connect|bind|after|call_\w+|setdefault"
    r"|setattr|schedule\w*|subscribe|on(_\w+)?|apply_async|run_in_executor|partial|[A-Z]\w*"
)
# Ruff also takes grammars, tables and sample data for code.
_COMMENTED_STATEMENT = re.compile(
    r"\s*#\s*(?:(?:def|class|if|elif|else|for|while|try|except|with|return|raise|await|import|from)\b"
    r"|[a-z_][\w.\[\]\"']*(?: [-+]?= |\())"
)
_ACTIONS = frozenset(
    {"clear", "close", "commit", "flush", "join", "pop", "raise_for_status", "release", "reverse"}
    | {"rollback", "run", "save", "shutdown", "sort", "start", "stop", "wait"}
)
_PASSES_AN_ERROR_ON = re.compile(
    r"_exit|\w*(_exc|exc_info|excepthook|exception|handle_error|traceback)"
)


def review(code: str, site: Site, facts: NameUses) -> Finding | None:
    """The finding as it should stand, or None if the code is sound."""
    if code in _IS_NEEDED and _IS_NEEDED[code](site, facts):
        return None
    if code in _IS_GRAVE and not _IS_GRAVE[code](site):
        return replace(site.finding, severity="low")
    if code == "PLW1514" and isinstance(call := site.parent, ast.Call) and call.end_lineno:
        # The fault is in the arguments, and ruff marks only the name.
        end = site.module.source.column(call.end_lineno, call.end_col_offset or 0)
        fix = None if any(it.arg == "encoding" for it in call.keywords) else site.finding.fix
        return replace(site.finding, end_line=call.end_lineno, end_column=end, fix=fix)
    is_real = _IS_REAL.get(code)
    return site.finding if is_real is None or is_real(site) else None


def as_blocks(findings: list[Finding], source: Source) -> list[Finding]:
    """Ruff reports commented-out code by the line. Two or more in one comment are one finding."""
    blocks: list[list[Finding]] = []
    for finding in sorted(findings, key=lambda finding: finding.line):
        if finding.rule == COMMENTED_OUT_CODE.id:
            between = source.lines[blocks[-1][-1].line : finding.line] if blocks else [""]
            if not all(line.lstrip().startswith("#") for line in between):
                blocks.append([])
            blocks[-1].append(finding)
    return [finding for finding in findings if finding.rule != COMMENTED_OUT_CODE.id] + [
        replace(block[0], end_line=block[-1].line, end_column=block[-1].end_column, fix=None)
        for block in blocks
        if len(block) > 1
    ]


def _handler_hides_the_error(site: Site) -> bool:
    """One that raises again, or reports what it caught, hides neither a bug nor Ctrl+C."""
    if site.waivers and _is_last_resort(site):
        return False
    return not _passes_the_error_on(site.node)


def _passes_the_error_on(block: ast.AST) -> bool:
    return any(
        isinstance(node, ast.Raise)
        or (isinstance(node, ast.Call) and _PASSES_AN_ERROR_ON.fullmatch(last_name(node.func)))
        for node in ast.walk(block)
    )


def _is_last_resort(site: Site) -> bool:
    """Whether the `try` guards a finalizer, a clean-up, or the report of another error.

    What it let out would replace the error on its way, or have no caller to go to.
    """
    if site.function and site.function.name == "__del__":
        return True
    at = next((n for n, node in enumerate(site.path) if isinstance(node, ast.Try)), None)
    if at is None:
        return False
    guard, outer = site.path[at : at + 2]
    if guard in getattr(outer, "finalbody", ()):
        return True
    is_in_handler = any(isinstance(it, ast.ExceptHandler) for it in site.path[at + 1 :])
    if is_in_handler and all(map(_cleans_up, getattr(guard, "body", ()))):
        return True
    return isinstance(outer, ast.ExceptHandler) and (
        _passes_the_error_on(guard) or isinstance(outer.body[-1], ast.Raise)
    )


def _cleans_up(statement: ast.stmt) -> bool:
    called = getattr(getattr(statement, "value", None), "func", statement)
    return last_name(called) in {"close", "unlink", "remove", "rmtree", "kill", "rollback"}


def _default_goes_stale(site: Site) -> bool:
    calls = (node for node in ast.walk(site.node) if isinstance(node, ast.Call))
    return any(_CHANGES_WITH_EACH_CALL.fullmatch(last_name(call.func)) for call in calls)


def _closure_outlives_its_turn(site: Site) -> bool:
    """A function that is called in the turn of the loop that made it sees the right value."""
    for index, closure in enumerate(site.path):
        if isinstance(closure, ast.Lambda):
            return _keeps(site.path[index + 1 :])
        if isinstance(closure, ast.FunctionDef | ast.AsyncFunctionDef):
            wrappers = {last_name(getattr(it, "func", it)) for it in closure.decorator_list}
            is_registered = bool(wrappers - {"sync_to_async", "wraps", "atomic"})
            return is_registered or _name_is_kept(closure.name, site.path[index + 1])
    return True


def _name_is_kept(name: str, loop: ast.AST) -> bool:
    pending: list[list[ast.AST]] = [[loop]]
    while pending:
        path = pending.pop()
        if isinstance(path[0], ast.Name) and path[0].id == name and _keeps(path[1:]):
            return True
        pending += [[child, *path[:3]] for child in ast.iter_child_nodes(path[0])]
    return False


def _keeps(ancestors: list[ast.AST]) -> bool:
    """Whether these nodes, innermost first, store the function that they hold."""
    match ancestors:
        case [ast.Call(), ast.Await(), *_]:
            return False
        case [ast.keyword(), ast.Call(callee), *_] | [ast.Call(callee), *_]:
            return bool(_KEEPS_A_CALLBACK.fullmatch(last_name(callee)))
        case [ast.Assign([ast.Name(name)]), outer, *_]:
            return any(
                isinstance(node, ast.Call)
                and _KEEPS_A_CALLBACK.fullmatch(last_name(node.func))
                and name in map(last_name, [*node.args, *(it.value for it in node.keywords)])
                for node in ast.walk(outer)
            )
    return True


def _expression_is_no_probe(site: Site) -> bool:
    """Reading a property, or a name that may be missing, can be the very purpose."""
    if any(isinstance(node, ast.Try) for node in site.path[:3]):
        return False
    return not isinstance(site.node, ast.Attribute) or site.node.attr in _ACTIONS


def _name_is_never_bound(site: Site) -> bool:
    """A helper may be deleted at the end of a module, after its last use. A name that the module
    only declares is set from outside."""
    name = re.escape("".join(site.quoted[:1]))
    is_declared = site.file_has(rf"^{name}: [^=\n]+$")
    is_deleted = re.search(rf"\b{name}\b", site.file_matches(r"^del\b.*"))
    return not (site.function and (is_declared or is_deleted))


def _zips_unchecked_parameters(site: Site) -> bool:
    """Lists that the function made itself are mostly of one length; a caller's may not be."""
    if not (function := site.function) or not isinstance(site.node, ast.Call):
        return False
    zipped = {getattr(argument, "id", None) for argument in site.node.args}
    measures = any(last_name(node) == "len" for node in ast.walk(function))
    return len(zipped) > 1 and zipped <= {it.arg for it in function.args.args} and not measures


def _is_not_the_last_of_several_guards(site: Site) -> bool:
    """A row of tests that each return early reads best when the last is like the others."""
    exits = sum(isinstance(node, ast.Return) for node in ast.walk(site.function or site.node))
    return bool(getattr(site.node, "orelse", None)) or exits == 2


def _logger_takes_percent(site: Site) -> bool:
    """Ruff goes by a logger's name. Loguru, structlog and many of a project's own take `{}`."""
    call = next((it for it in site.path if isinstance(it, ast.Call)), None)
    holder = last_name(getattr(call.func, "value", call)) if call else ""
    if site.file_has(r"^\s*import logging\b") and (
        holder == "logging" or site.file_has(rf"\b{holder}(?::.*)? = logging\.getLogger\(")
    ):
        return True
    texts = (it.value for it in call.args if isinstance(it, ast.Constant)) if call else ()
    has_braces = any("{" in str(text) for text in texts)
    return not has_braces and not site.file_has(r"\b(?:loguru|structlog)\b")


def _is_no_sql_condition(site: Site) -> bool:
    """An ORM makes SQL of `Parcel.sent_at == None`, and a data frame a mask. `is` would not."""
    compare = next((it for it in site.path if isinstance(it, ast.Compare)), None)
    column = compare.left if compare else None
    table = last_name(column.value) if isinstance(column, ast.Attribute) else ""
    takers = (last_name(it.func) for it in site.path if isinstance(it, ast.Call))
    is_mask = any(isinstance(it, ast.Subscript | ast.BinOp) for it in site.path[1:3])
    is_column = table == "c" or (table[:1].isupper() and not isinstance(site.path[2], ast.If))
    return not (is_column or is_mask or not CONDITION_TAKERS.isdisjoint(takers))


def _is_debug_message(site: Site) -> bool:
    return any(isinstance(it, ast.Call) and last_name(it.func) == "debug" for it in site.path[1:4])


def _import_is_looked_up(site: Site, facts: NameUses) -> bool:
    alias = alias_at(site)
    return alias is not None and is_used_indirectly(alias, facts)


def _loop_may_change_the_original(site: Site, facts: NameUses) -> bool:
    """Any call may remove an item, and then the loop needs its copy."""
    loop = next((node for node in site.path if isinstance(node, ast.For)), None)
    body = [node for statement in loop.body for node in ast.walk(statement)] if loop else []
    return any(map(_may_change_anything, body)) and not copies_what_cannot_change(site, facts)


def _loop_changes_the_container(site: Site, _facts: NameUses) -> bool:
    """Then the value that the loop gave may no longer be the one under its key."""
    name = last_name(getattr(site.node, "value", site.node))
    loops = (node for node in site.path if isinstance(node, ast.For))
    calls = (it for loop in loops for line in loop.body for it in ast.walk(line))
    return any(
        name in map(last_name, [getattr(call.func, "value", call.func), *call.args])
        and last_name(call.func) not in _PURE_CALLS
        for call in calls
        if isinstance(call, ast.Call)
    )


def _may_change_anything(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        return last_name(node.func) not in _PURE_CALLS
    return isinstance(node, ast.Delete | ast.AugAssign | ast.Await | ast.Yield | ast.YieldFrom) or (
        isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    )


_PURE_CALLS = frozenset({"print", "len", "str", "repr", "isinstance", "get", "index", "count"})
# What looks needless, and is not.
_IS_NEEDED: dict[str, Callable[[Site, NameUses], bool]] = {
    "F401": _import_is_looked_up,
    "F811": lambda site, facts: isinstance(site.node, ast.arg) and site.node.arg in facts.fixtures,
    "PERF101": _loop_may_change_the_original,
    **dict.fromkeys(("PLR1733", "PLR1736"), _loop_changes_the_container),
}
_IS_GRAVE: dict[str, Callable[[Site], bool]] = {
    "B006": default_may_change,
    "E722": _handler_hides_the_error,
    "T100": lambda site: not site.file_has(r"\bdebugpy\b"),  # It is started on request.
    "B005": lambda site: not site.file_has(r"""strip\(["'](.)\1["']\)"""),
    **dict.fromkeys(
        ("DJ006", "DJ007"), lambda site: not site.file_has(r"\badmin\.\w*Admin\b|ModelAdmin")
    ),
    "RUF032": lambda _site: False,  # It is off in about the seventeenth digit.
}
_IS_REAL: dict[str, Callable[[Site], bool]] = {
    "B008": _default_goes_stale,
    "RUF009": _default_goes_stale,
    **dict.fromkeys(("PLE1205", "PLE1206"), _logger_takes_percent),
    **dict.fromkeys(("E711", "E712"), _is_no_sql_condition),
    "B018": _expression_is_no_probe,
    "B023": _closure_outlives_its_turn,
    "ERA001": lambda site: bool(
        _COMMENTED_STATEMENT.match(site.module.source.lines[site.finding.line - 1])
    ),
    "F401": lambda site: not site.is_expected("ImportError", "ModuleNotFoundError"),
    "F821": _name_is_never_bound,
    "PIE796": lambda site: "(" not in site.finding.message,
    "PLE0605": lambda site: not site.file_has(r"^__all__\b.*\+"),
    "PLW0127": lambda site: site.function is not None and isinstance(site.parent, ast.Assign),
    "PLE0643": lambda site: isinstance(getattr(site.parent, "value", None), ast.List),
    "RUF027": lambda site: "format" not in map(last_name, ast.walk(site.function or site.node)),
    "S610": lambda site: site.file_has(r"\bdjango\b|\.objects\b"),
    "SIM103": _is_not_the_last_of_several_guards,
    "B905": _zips_unchecked_parameters,
    "RUF018": lambda site: not site.file_has(r"^\s*def test|\bpytest\b|\bfixture\b"),
    "PGH005": lambda site: not site.file_has(r"\brequests_mock\b"),
    "T100": lambda site: not isinstance(site.node, ast.Import | ast.ImportFrom),
    **dict.fromkeys(("G001", "G002", "G003", "G004"), _is_debug_message),
}
