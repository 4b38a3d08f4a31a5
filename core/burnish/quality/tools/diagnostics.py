"""What ruff and ty have in common: the text that they are sent, and the form of their answers."""

import re
from typing import Any

from burnish.quality.model.finding import Finding, Fix
from burnish.quality.model.rule import Rule
from burnish.quality.tools.process import Diagnostic

_DIRECTIVE = re.compile(r"(#[^\S\n]*)(?=noqa|(?:ruff|flake8|type|ty|isort)[^\S\n]*:)\w", re.I)
_NO_ENCODING = re.compile(
    r"(?<!def )\b((?:open|read_text|write_text)\((?:[^()]|\([^()]*\))*?)\bencoding(?=\s*=\s*None\b)"
)
_LOOSE_ZIP = re.compile(r"(?<!def )\b(zip\((?:[^()]|\([^()]*\))*?)\bstrict(?=\s*=\s*False\b)")
_NO_CAUSE = re.compile(r"\bfrom +None\b")
DISARMED_DECORATOR = "no_type_checK"


def disarm(text: str) -> str:
    """The text with every suppression misspelt, so that the tools report all that they see.

    Burnish applies suppressions itself, afterwards. Each position stays where it was.
    """
    return _DIRECTIVE.sub(r"\1_", text).replace("no_type_check", DISARMED_DECORATOR)


def without_empty_encodings(text: str) -> str:
    """`encoding=None` names no encoding, so ruff is shown another keyword of the same length."""
    return _NO_ENCODING.sub(r"\1anything", text) if "encoding" in text else text


def without_waivers(text: str) -> str:
    """`strict=False` and `from None` only say that the weakness is meant, so ruff sees neither."""
    text = _LOOSE_ZIP.sub(r"\1loose_", text) if "strict" in text else text
    return _NO_CAUSE.sub(lambda found: " " * len(found[0]), text)


def span(extent: dict[str, Any]) -> tuple[int, int, int, int]:
    """Line, column, end line and end column, counted from 1."""
    start, end = extent["start"], extent["end"]
    return start["line"] + 1, start["character"] + 1, end["line"] + 1, end["character"] + 1


def to_finding(rule: Rule, diagnostic: Diagnostic, fix: Fix | None = None) -> Finding:
    """A diagnostic as a finding, with the first line of its message."""
    message = diagnostic["message"].partition("\n")[0]
    where = span(diagnostic["range"])
    return Finding(rule.id, rule.dimension, rule.severity, rule.cwe, *where, message, fix)
