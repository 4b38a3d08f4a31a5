"""The code in a chat completion."""

import ast
import builtins
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from textwrap import dedent
from typing import Any

from burnish.quality.syntax.parsing import parse, parses
from burnish.quality.syntax.source import normalize

Message = Mapping[str, Any]

_OPENING = re.compile(
    r"(?:^[ \t]*|(?<=[:.] )(?=```+(?i:py)))(`{3,}|~{3,})[ \t]*\{?\.?([\w+-]*)[^`\n]*\n", re.M
)
_PYTHON = re.compile(r"i?py(?:thon)?[\d.]*", re.I)
_THOUGHT = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)
_LIKE_CODE = re.compile(r"^\s*(?:def|class|import|from|return)\b|^\s*[\w.]+(?: ?= ?|\()", re.M)
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.M | re.S)
# An input at the prompt, and what it printed. A definition after it is code again.
_SESSION = re.compile(r"^>>>.*\n?(?:(?!def |class |async |import |from |@).+\n?)*", re.M)
_OUTPUT = re.compile(r"\s*(?:Traceback \(|[$!%]|(?:pip3?|python3?|uv|pytest) )")
_DEFINITION = re.compile(r"^(?:async )?def \w+\(.*\).*:[ \t]*$", re.M)


def texts_by(messages: Sequence[Message], *roles: str | None) -> list[str]:
    """The messages of some roles, after any `<think>` block."""
    texts = (_text(it.get("content")) for it in messages if it.get("role") in roles)
    return [_THOUGHT.sub("", normalize(text)) for text in texts]


def prose_of(text: str) -> str:
    """A message without its fenced blocks."""
    return _FENCED.sub("\n", text)


def fenced_code(texts: Sequence[str]) -> list[str]:
    """Every block of Python in some messages, less any session at the `>>>` prompt.

    All of them count, so that a clean block cannot stand in for a weak one. A block with no
    language counts too, unless it is plainly sample output. Beside those, so does one that is
    plainly Python under another label. An unclosed block runs to the end.
    """
    blocks = [(label, _without_sessions(code)) for text in texts for label, code in _blocks(text)]
    offered = {
        code
        for language, code in blocks
        if code and (_PYTHON.fullmatch(language) or (not language and _is_code(code)))
    }
    if not offered:
        return []
    return [code for _, code in blocks if code in offered or _is_plainly_python(code)]


def _without_sessions(code: str) -> str:
    """In code that parses, `>>>` is within a string."""
    if _OUTPUT.match(code) and not _DEFINITION.search(code) and not parses(code):
        return ""
    if ">>>" not in code or parses(code):
        return code
    return _SESSION.sub("", code)


def _is_plainly_python(text: str) -> bool:
    """TOML, a shell command or a printed value may parse too, but defines and runs nothing."""
    if _DEFINITION.search(text):
        return True
    return parses(text) and any(map(_is_python_only, ast.walk(parse(text))))


def _is_python_only(node: ast.AST) -> bool:
    if isinstance(node, ast.Call):
        root = node.func
        while isinstance(root, ast.Attribute):
            root = root.value
        name = getattr(root, "id", "")
        return hasattr(builtins, name) or name in sys.stdlib_module_names
    is_data = isinstance(node, ast.Expr | ast.Assign | ast.AnnAssign | ast.AugAssign)
    return isinstance(node, ast.stmt) and not is_data


def _is_code(text: str) -> bool:
    return bool(_LIKE_CODE.search(text)) or ("(" in text and parses(text))


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part.get("text") or "" for part in content or ())


def _blocks(reply: str) -> Iterator[tuple[str, str]]:
    offset = 0
    while opening := _OPENING.search(reply, offset):
        fence = opening[1]
        # A fence that is indented further, as in a docstring, is part of the code.
        margin = opening.start(1) - opening.start() + 3
        closing = re.compile(rf"(?:^[ \t]{{0,{margin}}}|(?<=[^\s`~])){fence}+[ \t]*$", re.M)
        end = closing.search(reply, opening.end())
        yield opening[2], dedent(reply[opening.end() : end.start() if end else len(reply)])
        offset = end.end() if end else len(reply)
