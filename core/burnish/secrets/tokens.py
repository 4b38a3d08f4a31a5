"""Python as tokens within brackets. Any text gives a result, however broken it is."""

import re
from dataclasses import dataclass, field

_MAX_DEPTH = 60
_STRING = (
    r"(?P<prefix>[rRbBuUfFtT]{0,2})(?:"
    r"(?P<long>'''|\"\"\")(?P<body>(?:\\[\s\S]|(?!(?P=long))[^\\])*+)(?:(?P=long))?"
    r"|(?P<short>['\"])(?P<line>(?:\\[\s\S]|(?!(?P=short))[^\\\n])*+)(?:(?P=short))?)"
)
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})|(?P<comment>#[^\n]*)|(?P<number>\d\w*)|(?P<name>\w+)"
    r"|(?P<space>\\\n)|(?P<sign>[=!<>:+]=|\n|\S)"
)
_CONTINUING = frozenset({"and", "or", "not", "if", "else", "for", "in", "is", "async"})


@dataclass(frozen=True, slots=True)
class Token:
    """Of a string, `text` and `start` are those of its body. A sign's `kind` is itself."""

    kind: str
    text: str
    start: int
    is_format: bool = False


@dataclass(eq=False, slots=True)
class Brackets:
    """What stands in a pair of brackets, or in a statement, cut at its commas."""

    kind: str
    elements: list[list["Item"]] = field(default_factory=lambda: [[]])
    text: str = ""


Item = Token | Brackets


def read_tokens(text: str) -> tuple[list[Brackets], list[Token]]:
    """The statements of a text, and all of its strings and comments."""
    statements, texts = [Brackets("")], []
    stack, after_line_end = [statements[0]], False
    for token in filter(None, map(_token, _TOKEN.finditer(text))):
        if token.kind in ("string", "comment"):
            texts.append(token)
        if token.kind == "comment":
            continue
        if token.kind in ("\n", ";") and len(stack) == 1:
            stack[0] = Brackets("")
            statements.append(stack[0])
        elif token.kind != "\n":
            _place(token, stack, after_line_end=after_line_end)
        after_line_end = token.kind == "\n"
    return statements, texts


def _token(match: re.Match[str]) -> Token | None:
    kind = match.lastgroup or ""
    if kind == "string":
        body = "body" if match["long"] else "line"
        is_format = not {"f", "t"}.isdisjoint(match["prefix"].lower())
        return Token(kind, match[body], match.start(body), is_format)
    if kind == "space":
        return None
    return Token(match[0] if kind == "sign" else kind, match[0], match.start())


def _place(token: Token, stack: list[Brackets], *, after_line_end: bool) -> None:
    elements = stack[-1].elements
    if token.kind in (")", "]", "}"):
        del stack[max(1, len(stack) - 1) :]
    elif token.kind == ",":
        elements.append([])
    elif token.kind in ("(", "[", "{") and len(stack) < _MAX_DEPTH:
        stack.append(Brackets(token.kind))
        elements[-1].append(stack[-1])
    elif after_line_end and _starts_a_statement(token, elements[-1]):
        elements.append([token])
    else:
        elements[-1].append(token)


def _starts_a_statement(token: Token, before: list[Item]) -> bool:
    """Within brackets, that means that one of them has yet to be closed."""
    if token.kind != "name" or token.text in _CONTINUING or not before:
        return False
    is_value = isinstance(before[-1], Brackets) or before[-1].kind in ("name", "string", "number")
    return is_value and (before[-1].kind != "name" or before[-1].text not in _CONTINUING)
