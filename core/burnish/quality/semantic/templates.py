"""Strings built from parts: f-strings, `+`, `%`, `format` and `join`, all in one form."""

import ast
import re
from dataclasses import dataclass

from burnish.quality.semantic.names import text_of
from burnish.quality.semantic.scope import Scope

_PERCENT = re.compile(r"%(?:\((\w+)\))?[-#0 +\d.]{0,12}([a-zA-Z%])")
_BRACES = re.compile(r"\{(\w*)[^{}]{0,60}\}")
PLACEHOLDER = "\0"
_STATEMENT = re.compile(
    r"(?:[\s(]|/\*.{0,80}?\*/|--[^\n]{0,80}\n){0,80}"
    r"(select\s.{0,600}?\sfrom\s|insert\s+(or\s+\w+\s+)?into\s|update\s+\S+\s+set\s"
    r"|delete\s+from\s|(drop|alter|create|truncate)\s+table\s|with\s+\w+\s+as\s*\()",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Template:
    """`text` has a `PLACEHOLDER` for each of the `placeholders`."""

    node: ast.expr
    text: str
    placeholders: tuple[ast.expr, ...]

    def contexts(self) -> list[tuple[str, ast.expr]]:
        """Each placeholder, with the literal text just before it."""
        return list(zip(self.text.split(PLACEHOLDER), self.placeholders, strict=False))


def is_statement(text: str) -> bool:
    """Whether a text starts as a statement of SQL does."""
    return bool(_STATEMENT.match(text))


def _is_sum(node: ast.AST | None) -> bool:
    return isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)


def templates_of(scope: Scope) -> list[Template]:
    """Every outermost expression that puts values into literal text."""
    tree = scope.tree
    found = []
    for node in tree.all(ast.JoinedStr, ast.BinOp, ast.Call):
        if _is_sum(tree.parent(node)) or (parts := _parts(scope, node)) is None:
            continue
        template = template_of(scope, node) if parts else None
        if template and template.placeholders and len(template.text) > len(template.placeholders):
            found.append(template)
    return found


def template_of(scope: Scope, node: ast.expr) -> Template:
    text: list[str] = []
    placeholders: list[ast.expr] = []
    stack: list[ast.expr | str] = [node]
    while stack:
        part = stack.pop()
        if isinstance(part, str):
            text.append(part.replace(PLACEHOLDER, " "))
        elif (parts := _parts(scope, part)) is not None:
            stack += reversed(parts)
        elif (literal := text_of(scope, part)) or isinstance(part, ast.Constant):
            stack.append(literal)
        else:
            text.append(PLACEHOLDER)
            placeholders.append(part)
    return Template(node, "".join(text), tuple(placeholders))


def literal_text(scope: Scope, node: ast.expr) -> str:
    """The text of a string, or of its variable, with a `PLACEHOLDER` for each value."""
    if isinstance(node, ast.Name):
        assigned = [b.value for b in scope.bindings.reaching(node) if b.kind == "assign"]
        node = (assigned[-1] if assigned else None) or node
    return template_of(scope, node).text


def _parts(scope: Scope, node: ast.expr) -> list[ast.expr | str] | None:
    match node:
        case ast.JoinedStr():
            return [v.value if isinstance(v, ast.FormattedValue) else v for v in node.values]
        case ast.BinOp(op=ast.Add()):
            return [node.left, node.right]
        case ast.BinOp(op=ast.Mod()) if pattern := text_of(scope, node.left):
            return _percent(pattern, node.right)
        case ast.Call(func=ast.Attribute(attr="format", value=value)):
            pattern = text_of(scope, value)
            return _format(pattern, node) if pattern else None
        case ast.Call(func=ast.Attribute(attr="replace", value=value), args=[mark, filling]):
            pattern, old = text_of(scope, value), text_of(scope, mark)
            if pattern and old:
                return [part for text in pattern.split(old) for part in (filling, text)][1:]
        case ast.Call(
            func=ast.Attribute(attr="join", value=ast.Constant(value=str(glue))),
            args=[ast.List(elts=items) | ast.Tuple(elts=items)],
        ):
            return [part for item in items for part in (glue, item)][1:]
    return None


def _percent(pattern: str, right: ast.expr) -> list[ast.expr | str]:
    values = iter(right.elts if isinstance(right, ast.Tuple) else [])
    named = {}
    if isinstance(right, ast.Dict):
        pairs = zip(right.keys, right.values, strict=True)
        named = {key.value: value for key, value in pairs if isinstance(key, ast.Constant)}
    first, *rest = _PERCENT.split(pattern)
    parts: list[ast.expr | str] = [first]
    for key, conversion, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        value = None if conversion == "%" else named.get(key) or next(values, right)
        parts += [value if value and conversion in "sra" else "0", text]
    return parts


def _format(pattern: str, call: ast.Call) -> list[ast.expr | str]:
    values = {str(index): value for index, value in enumerate(call.args)}
    values.update((keyword.arg or "**", keyword.value) for keyword in call.keywords)
    first, *rest = _BRACES.split(pattern)
    parts: list[ast.expr | str] = [first]
    for index, (key, text) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
        parts += [values.get(key or str(index)) or values.get("**") or "", text]
    return parts


def is_quoted_by_hand(scope: Scope, template: Template, index: int, *escapes: str) -> bool:
    """Whether a placeholder stands in single quotes, and those in its value are escaped."""
    before = PLACEHOLDER.join(template.text.split(PLACEHOLDER)[: index + 1])
    match scope.follow(template.placeholders[index]):
        case ast.Call(ast.Attribute(attr="replace"), [old, new]) if text_of(scope, old) == "'":
            is_inside = before.count("'") % 2 == 1 and not {'"', "\\"} & set(before)
            return is_inside and text_of(scope, new) in escapes
    return False
