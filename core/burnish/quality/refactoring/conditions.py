"""Conditions as text: their opposite, several joined, and the `if` line that holds them."""

import ast
import re
from dataclasses import dataclass

from burnish.quality.refactoring.draft import Draft
from burnish.quality.semantic.conditions import OPPOSITES
from burnish.quality.semantic.tree import path_of
from burnish.quality.syntax.parsing import parses

# Only for whole numbers: NaN is neither less nor more, and sets are ordered only in part.
_OPPOSITE_ORDERS: dict[type[ast.cmpop], str] = {
    ast.Lt: ">=",
    ast.LtE: ">",
    ast.Gt: "<=",
    ast.GtE: "<",
}
_OPERATOR = re.compile(r"\bis\s+not\b|\bnot\s+in\b|\bis\b|\bin\b|[=!<>]=|[<>]")
_LOOSEST = (ast.IfExp, ast.Lambda, ast.NamedExpr, ast.Yield, ast.YieldFrom)


@dataclass(frozen=True)
class Condition:
    """`parts` are joined by `word`. It is not `safe` if it trusts `!=` to undo `==`."""

    parts: tuple[str, ...]
    word: str = "and"
    safe: bool = True


def operand(draft: Draft, node: ast.expr, word: str) -> str:
    """An expression's text, in brackets if it needs them beside `and`, `or` or `not`."""
    text = draft.text(node)
    is_loose = isinstance(node, _LOOSEST) or (
        isinstance(node, ast.BoolOp) and _word_of(node) != word
    )
    return f"({text})" if is_loose else text


def joined(draft: Draft, tests: list[ast.expr], word: str) -> Condition:
    """All the tests with `and`, or any with `or`."""
    flat = [
        part
        for test in tests
        for part in (test.values if _word_of(test) == word and hasattr(test, "values") else [test])
    ]
    return Condition(tuple(operand(draft, part, word) for part in flat), word)


def opposite(draft: Draft, test: ast.expr) -> Condition:
    """The condition that holds when `test` does not, and evaluates the same parts in order."""
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        inner = test.operand
        return joined(draft, [inner], _word_of(inner) or "and")
    if isinstance(test, ast.Compare) and (turned := _turned(draft, test)):
        return turned
    if isinstance(test, ast.BoolOp) and not any(map(_is_compound, test.values)):
        parts = [opposite(draft, value) for value in test.values]
        word = "or" if isinstance(test.op, ast.And) else "and"
        return Condition(tuple(it.parts[0] for it in parts), word, all(it.safe for it in parts))
    return Condition((f"not {operand(draft, test, 'not')}",))


def _is_compound(test: ast.expr) -> bool:
    is_negated = isinstance(test, ast.UnaryOp) and isinstance(test.operand, ast.BoolOp)
    return is_negated or isinstance(test, ast.BoolOp)


def _word_of(node: ast.expr) -> str:
    return type(node.op).__name__.lower() if isinstance(node, ast.BoolOp) else ""


def _turned(draft: Draft, test: ast.Compare) -> Condition | None:
    kind, right = type(test.ops[0]), test.comparators[0]
    are_counts = _is_count(test.left) and _is_count(right)
    operator = (OPPOSITES | _OPPOSITE_ORDERS if are_counts else OPPOSITES).get(kind)
    if operator is None or len(test.ops) > 1:
        return None
    (start, end), text = draft.offsets(test), draft.source.text
    left_end, right_start = draft.offsets(test.left)[1], draft.offsets(right)[0]
    between = _OPERATOR.sub(operator, text[left_end:right_start], count=1)
    is_safe = are_counts or kind not in (ast.Eq, ast.NotEq)
    return Condition((text[start:left_end] + between + text[right_start:end],), safe=is_safe)


def _is_count(node: ast.expr) -> bool:
    if isinstance(node, ast.Call):
        return path_of(node.func) == "len"
    return isinstance(node, ast.Constant) and isinstance(node.value, int)


def header(draft: Draft, node: ast.If, condition: Condition) -> list[str] | None:
    """The lines of an `if` or `elif` with another test. None if that would lose a comment."""
    last = draft.extent(node.body)[0] - 1
    if draft.comments_in(node.lineno, last - 1):
        return None
    comment = "".join(f"  {it}" for it in draft.comments_in(last, last))
    margin, keyword = draft.margin(node), "elif" if is_written_elif(draft, node) else "if"
    text, inner = f" {condition.word} ".join(condition.parts), margin + draft.indent
    if draft.fits(line := f"{margin}{keyword} {text}:") or _closes_its_brackets(condition):
        return (line + comment).split("\n")
    first, *rest = condition.parts
    middle = (
        [text] if draft.fits(inner + text) else [first, *(f"{condition.word} {p}" for p in rest)]
    )
    lines = [f"{margin}{keyword} (", *(inner + it for it in middle), f"{margin}):{comment}"]
    return "\n".join(lines).split("\n")


def _closes_its_brackets(condition: Condition) -> bool:
    """Whether it is one part whose line ends all lie within brackets of its own."""
    text, *others = condition.parts
    return not others and text.partition("\n")[0].endswith(("(", "[")) and parses(text)


def is_written_elif(draft: Draft, node: ast.stmt) -> bool:
    line = draft.source.lines[node.lineno - 1]
    return isinstance(node, ast.If) and line.lstrip().startswith("elif")
