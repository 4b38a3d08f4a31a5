"""Deleting the work rids code of its findings too. This tells such a rewrite from a real one."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from burnish.quality.model.finding import Finding
from burnish.quality.refactoring.exits import always_leaves
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.semantic.names import BUILTINS
from burnish.quality.semantic.tree import is_filler, label_of
from burnish.quality.semantic.words import table
from burnish.quality.syntax.source import NAME, STRING_OR_COMMENT

_WORD = re.compile(r"[^\W_]{3,}")
_SILENCER = re.compile(r"\b(?:noqa|nosec|burnish|ignore|disable)\b", re.IGNORECASE)
# These only work out a value, which other code may get in another way.
_PURE = BUILTINS - table("open print input exec eval setattr delattr next exit quit super")
_STEPS = (ast.Raise, ast.Yield, ast.YieldFrom, ast.Await, ast.Delete, ast.Assert)


def lost_work(before: str, after: str, finding: Finding, first: int, margin: str) -> str:
    """What the code `after` no longer does, to complete "The edit ...". Empty if nothing.

    `before` starts on line `first`, without its `margin`. What the finding points at may be
    replaced, but not just left out.
    """
    old, new = ast.parse(before), ast.parse(after)
    start = (finding.line - first + 1, finding.column - 1 - len(margin))
    end = (finding.end_line - first + 1, finding.end_column - 1 - len(margin))
    flagged = {it for it in ast.walk(old) if _is_flagged(it, start, end)}
    losses = chain(
        _lost_steps(old, new, flagged),
        _swapped_calls(old, new, finding),
        _lost_values(old, new, flagged),
    )
    return next(losses, "") or _new_silencer(before, after)


def invented_member(code: str, file: str) -> str:
    """A member of `self`, or a private one, that the file never names. No analyzer would see it."""
    members = (it for it in ast.walk(ast.parse(code)) if isinstance(it, ast.Attribute))
    own = (it.attr for it in members if label_of(it.value) in ("self", "cls") or it.attr[0] == "_")
    known = {*NAME.findall(file), *dir(type)}
    return next((f"makes up `{name}`" for name in own if name not in known), "")


def _is_flagged(node: ast.AST, start: tuple[int, int], end: tuple[int, int]) -> bool:
    """A call or an attribute that the finding is on, or a constant at its edge."""
    if not isinstance(node, ast.Call | ast.Constant | ast.Attribute):
        return False
    first, last = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
    if isinstance(node, ast.Call):
        return first == start or (first <= start and end <= last and _is_innermost(node, start))
    if isinstance(node, ast.Attribute):
        return first <= start and last == end
    return start <= first and last <= end and (first == start or last == end)


def _is_innermost(call: ast.Call, start: tuple[int, int]) -> bool:
    inner = (it for it in ast.walk(call) if isinstance(it, ast.Call) and it is not call)
    return not any(
        (it.lineno, it.col_offset) <= start < (it.end_lineno or 0, it.end_col_offset or 0)
        for it in inner
    )


def _lost_steps(old: ast.Module, new: ast.Module, flagged: set[ast.AST]) -> Iterator[str]:
    if not new.body or _stubs(new) > _stubs(old):
        yield "leaves a stub, or code that cannot run"
    now = _calls(new, set())
    yield from (f"drops the call of `{name}`" for name in _calls(old, flagged) - now)
    if now.total() < _calls(old, set()).total():
        yield "drops a call"
    yield from (f"drops a `{step}`" for step in _steps(old) - _steps(new))
    stores = _stores(new, set())
    yield from (f"no longer sets `{name}`" for name in sorted(_stores(old, flagged) - stores))
    if len(stores) < len(_stores(old, set())):
        yield "drops an assignment"


def _swapped_calls(old: ast.Module, new: ast.Module, finding: Finding) -> Iterator[str]:
    """A call may give way to its own variant, as `bulk_create`, or to one that the rule advises."""
    was, now = _calls(old, set()), _calls(new, set())
    advice = set(NAME.findall(f"{all_rules()[finding.rule].good} {finding.message}"))
    for name in was - now:
        if not any(name in other or other in advice for other in now - was):
            yield f"drops the call of `{name}`"


def _lost_values(old: ast.Module, new: ast.Module, flagged: set[ast.AST]) -> Iterator[str]:
    uses = _uses(new, set()) | _words(new)
    callees = {part for it in flagged if isinstance(it, ast.Call) for part in _path(it.func)}
    yield from (f"no longer uses `{name}`" for name in sorted(_uses(old, flagged | callees) - uses))
    for text in (it.value for it in flagged if isinstance(it, ast.Constant)):
        words = set(_WORD.findall(text)) if isinstance(text, str) else set()
        if 2 * len(words & uses) < len(words) and not _is_more_computed(old, new):
            yield "drops a value"


def _is_more_computed(old: ast.Module, new: ast.Module) -> bool:
    was, now = (sum(isinstance(it, ast.Name) for it in ast.walk(tree)) for tree in (old, new))
    return now > was


def _path(node: ast.AST) -> list[ast.AST]:
    """The attributes of a dotted name. Its first name, unless a module's, is data and must stay."""
    return [node, *_path(node.value)] if isinstance(node, ast.Attribute) else []


def _calls(tree: ast.Module, spared: set[ast.AST]) -> Counter[str]:
    calls = (it for it in ast.walk(tree) if isinstance(it, ast.Call) and it not in spared)
    return Counter(label_of(it) for it in calls if getattr(it.func, "id", "") not in _PURE)


def _steps(tree: ast.Module) -> Counter[str]:
    """Returns of constants may merge into one, as may the bare ones."""
    nodes = list(ast.walk(tree))
    values = [it.value for it in nodes if isinstance(it, ast.Return)]
    computed = sum(not isinstance(it, ast.Constant | None) for it in values)
    steps = Counter(type(it).__name__.lower() for it in nodes if isinstance(it, _STEPS))
    return steps + Counter({"return": computed or bool(values), "return VALUE": computed})


def _uses(tree: ast.Module, spared: set[ast.AST]) -> set[str]:
    """Names, attributes, keywords, numbers and strings. Of a template, only its words."""
    builders = (it for it in ast.walk(tree) if _builds_text(it))
    templates = {part for it in builders for part in ast.walk(it)}
    nodes = (it for it in ast.walk(tree) if it not in spared)
    return {use for it in nodes for use in _used_by(it, is_template=it in templates)}


def _used_by(node: ast.AST, *, is_template: bool) -> list[str]:
    match node:
        case ast.Name(id=name, ctx=ast.Load()) if name not in BUILTINS:
            return [name]
        case ast.Attribute(attr=name) | ast.keyword(arg=str(name)):
            return [name]
        case ast.Constant(value=str(text)):
            return _WORD.findall(text) if is_template else text.split()
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return [str(number)]
    return []


def _builds_text(node: ast.AST) -> bool:
    return isinstance(node, ast.JoinedStr | ast.BinOp) or label_of(node) == "format"


def _words(tree: ast.Module) -> set[str]:
    texts = (it.value for it in ast.walk(tree) if isinstance(it, ast.Constant))
    return {
        part for it in texts if isinstance(it, str) for part in (*_WORD.findall(it), *it.split())
    }


def _stores(tree: ast.Module, spared: set[ast.AST]) -> set[str]:
    assignments = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.withitem)
    holders = (it for it in ast.walk(tree) if isinstance(it, assignments))
    parts = (part for it in holders for part in ast.walk(it))
    stored = (it for it in parts if isinstance(getattr(it, "ctx", None), ast.Store))
    return {ast.unparse(it) for it in stored if it not in spared}


def _stubs(tree: ast.Module) -> int:
    count = 0
    for node in ast.walk(tree):
        test, body = getattr(node, "test", None), getattr(node, "body", None)
        count += isinstance(test, ast.Constant)
        count += isinstance(node, ast.Name) and node.id == "NotImplementedError"
        if isinstance(body, list):
            count += all(map(is_filler, body)) + any(always_leaves([it]) for it in body[:-1])
    return count


def _new_silencer(before: str, after: str) -> str:
    old, new = (
        {it for it in STRING_OR_COMMENT.findall(t) if it[0] == "#"} for t in (before, after)
    )
    return "only silences the finding" if any(map(_SILENCER.search, new - old)) else ""
