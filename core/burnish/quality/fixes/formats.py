"""A string that is built with an f-string, `%`, `format` or `+`, as text that can be rewritten.

Its literals keep their quotes, escapes and line breaks.
"""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from burnish.quality.fixes.place import UnfixableError, need
from burnish.quality.fixes.site import FixSite
from burnish.quality.syntax.source import LONG_STRING, SHORT_STRING

_LITERAL = re.compile(rf"((?:\s|\\\n|#.*)*+)([a-zA-Z]{{0,2}})({LONG_STRING}|{SHORT_STRING})")
_INNER = r"(?:'[^']*'|\"[^\"]*\"|\([^(){}]*\)|\[[^][{}]*\]|[=!]=|[^{}!:'\"])*+"
_BRACES = re.compile(rf"\{{\{{|\}}\}}|\{{({_INNER})(?:!([rsa]))?(?::([^{{}}]*))?\}}|[{{}}]")
_PERCENT = re.compile(r"%%|%([\d.]*)([srdf])|%")


@dataclass(frozen=True)
class Slot:
    """A value in the text. `code` is its source."""

    node: ast.expr
    code: str
    conversion: str = ""
    spec: str = ""


@dataclass
class Quoted:
    """One literal. Its `parts` are slots, and source text with single braces and percent signs."""

    gap: str
    prefix: str
    quote: str
    parts: list[str | Slot] = field(default_factory=list)


def literals_of(site: FixSite, node: ast.expr) -> list[Quoted]:
    """Raises UnfixableError for a form that could not be written back."""
    match node:
        case ast.Constant(str()):
            return list(_scanned(site, node))
        case ast.JoinedStr(values):
            nodes = (it.value for it in values if isinstance(it, ast.FormattedValue))
            return [
                _split(it, _BRACES, lambda found: _field(found, nodes)) if is_f else it
                for it in _scanned(site, node)
                for is_f in ["f" in it.prefix.lower()]
            ]
        case ast.BinOp(ast.Constant(str()) as left, ast.Mod(), right):
            return _percent(site, left, right)
        case ast.Call(ast.Attribute(ast.Constant(str()) as left, "format")):
            return _format(site, left, node)
        case ast.BinOp(_, ast.Add()):
            return _sum(site, node)
    raise UnfixableError


def slots_of(literals: list[Quoted]) -> list[Slot]:
    return [part for it in literals for part in it.parts if isinstance(part, Slot)]


def written(literals: list[Quoted]) -> str:
    """The source. A literal that still has slots is an f-string."""
    return "".join(map(_written, literals))


def _written(literal: Quoted) -> str:
    is_f = any(isinstance(part, Slot) for part in literal.parts)
    prefix = re.sub("[fFuU]", "", literal.prefix)

    def part_text(part: str | Slot) -> str:
        if isinstance(part, str):
            need(not is_f or "\\N" not in part)
            return part.replace("{", "{{").replace("}", "}}") if is_f else part
        other = "'" if literal.quote == '"' else '"'
        code = part.code if other in part.code else part.code.replace(literal.quote, other)
        need(literal.quote not in code and not {"\\", "\n"} & set(code))
        conversion, spec = part.conversion and f"!{part.conversion}", part.spec and f":{part.spec}"
        return f"{{{code}{conversion}{spec}}}"

    body = "".join(map(part_text, literal.parts))
    return f"{literal.gap}{'f' * is_f}{prefix}{literal.quote}{body}{literal.quote}"


def _scanned(site: FixSite, node: ast.expr) -> Iterator[Quoted]:
    text, at = site.text(node), 0
    while at < len(text):
        found = need(_LITERAL.match(text, at))
        quote = found[3][:3] if found[3][:3] in ('"""', "'''") else found[3][0]
        yield Quoted(found[1], found[2], quote, [found[3][len(quote) : -len(quote)]])
        at = found.end()


def _split(
    literal: Quoted, marks: re.Pattern[str], slot: Callable[[re.Match[str]], Slot]
) -> Quoted:
    text, at = str(literal.parts[0]), 0
    need("\\N" not in text)
    parts: list[str | Slot] = [""]
    for found in marks.finditer(text):
        need(len(found[0]) > 1)
        is_escape = found[0] in ("{{", "}}", "%%")
        parts[-1] = f"{parts[-1]}{text[at : found.start() + is_escape]}"
        parts += [] if is_escape else [slot(found), ""]
        at = found.end()
    parts[-1] = f"{parts[-1]}{text[at:]}"
    return Quoted(literal.gap, literal.prefix, literal.quote, parts)


def _field(found: re.Match[str], nodes: Iterator[ast.expr]) -> Slot:
    need(not found[1].rstrip().endswith("="))
    node = need(next(nodes, None))
    code = f"({found[1]})" if isinstance(node, ast.Tuple | ast.Yield) else found[1].strip()
    return Slot(node, code, found[2] or "", found[3] or "")


def _percent(site: FixSite, left: ast.expr, right: ast.expr) -> list[Quoted]:
    values = iter(right.elts if isinstance(right, ast.Tuple) else [right])

    def slot(found: re.Match[str]) -> Slot:
        node = need(next(values, None))
        need(not isinstance(node, ast.Starred) and (found[2] == "f" or not found[1]))
        spec = found[1] + found[2] if found[2] in "df" else ""
        return Slot(node, site.text(node), "r" if found[2] == "r" else "", spec)

    literals = [_split(it, _PERCENT, slot) for it in _scanned(site, left)]
    need(next(values, None) is None)
    return literals


def _format(site: FixSite, left: ast.expr, call: ast.Call) -> list[Quoted]:
    values = {str(index): it for index, it in enumerate(call.args)}
    values |= {it.arg or "**": it.value for it in call.keywords}
    need("**" not in values and not any(isinstance(it, ast.Starred) for it in call.args))
    unnamed = iter(list(values))

    def slot(found: re.Match[str]) -> Slot:
        key, dot, attributes = found[1].partition(".")
        node = need(values.get(key or next(unnamed, "")))
        need("[" not in attributes)
        code = site.operand(node) + dot + attributes if dot else site.text(node)
        return Slot(node, code, found[2] or "", found[3] or "")

    literals = [_split(it, _BRACES, slot) for it in _scanned(site, left)]
    need({it.node for it in slots_of(literals)} == set(values.values()))
    return literals


def _sum(site: FixSite, node: ast.expr) -> list[Quoted]:
    operands: list[ast.expr] = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        operands.insert(0, node.right)
        node = node.left
    literals = _operand(site, node, Quoted("", "", site.file.quote))
    for left, right in pairwise((node, *operands)):
        gap = site.file.source.text[site.span(left)[1] : site.span(right)[0]]
        need(not re.search(r"[()#]", gap))
        last, own = literals[-1], _operand(site, right, literals[-1])
        own[0].gap = re.sub(r" *\+ *(?=\n|\\)|\+ *", "", gap) if "\n" in gap else " "
        # A value stays on one line with the text on either side of it, which may be its quotes.
        is_glued = "\n" not in gap or "" in (last.parts[-1], own[0].parts[0])
        if is_glued and (own[0].quote, "r" in own[0].prefix) == (last.quote, "r" in last.prefix):
            first, *rest = own.pop(0).parts
            last.parts[-1:] = [f"{last.parts[-1]}{first}", *rest]
        literals += own
    return literals


def _operand(site: FixSite, node: ast.expr, last: Quoted) -> list[Quoted]:
    match node:
        case ast.Constant(str()) | ast.JoinedStr() | ast.BinOp(ast.Constant(str()), ast.Mod()):
            return literals_of(site, node)
        case ast.Call(ast.Name("str"), [inner], []):
            node = inner
    return [Quoted("", last.prefix, last.quote, ["", Slot(node, site.text(node)), ""])]
