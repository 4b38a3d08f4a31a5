"""Takes the values out of the text of an SQL statement."""

import ast
import re
from collections import deque
from keyword import iskeyword

from burnish.quality.fixes.formats import Quoted, Slot, written
from burnish.quality.fixes.fragments import fragments_of, sources_of
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import mentions, table

NAMED = ":name"
_VALUE_COMES = re.compile(
    r"(?is)(?:[=<>]|\b(?:i?like|limit|offset|between)|\bvalues\s*\((?:[^()]*,)?)\s*$"
)
_OWN_MARK = re.compile(r"\?|%s")
# Elsewhere a quoted word is a name, or part of a typed literal such as `interval '1 day'`.
_STRING_COMES = re.compile(
    r"(?is)(?!.*\binto\s+\S+\s*\([^()]*$).*"
    r"(?:[=<>(,|~]|\b(?:i?like|glob|regexp|match|between|and|when|then|else))\s*$"
)
# A schema's statements take no parameters, and nor do several statements at once.
_ONE_QUERY = re.compile(
    r"(?is)(?!(?:\s|\\n)*(?:create|alter|drop|do|set|pragma|grant|copy|comment)\b)"
    r"[^;]*(?:;(?:\s|\\n)*)?"
)
# Quotes that open no string, numbered marks, and a slot that is a whole row.
_MISLEADING = re.compile(
    r"""(?i)(?:--|/\*).*['?\0]|\\\\'|"\w*'\w*"|\$\$|\?\d|\bvalues\s*\(\s*\0\s*\)"""
)
_ESCAPING = table("quote quoted escape escaped literal")


class SqlBinder:
    """Puts a mark in place of each value. A table's or a column's name cannot be one, and stays."""

    def __init__(self, site: FixSite, style: str, given: list[str]) -> None:
        self._site, self._style, self._given = site, style, deque(given)
        self._values: list[str] = []
        self._before = ""
        self._had = len(given)
        self._text = ""

    def bound(self, literals: list[Quoted]) -> list[str]:
        """The parameters, in order. The literals are changed."""
        parts = (part for literal in literals for part in literal.parts)
        self._text = "".join(it if isinstance(it, str) else "\0" for it in parts)
        need(_ONE_QUERY.fullmatch(self._text) and not _MISLEADING.search(self._text))
        for literal in literals:
            pending, literal.parts = deque(literal.parts), []
            while pending:
                literal.parts.append(self._next(literal, pending))
        need(len(self._values) > self._had and not self._given)
        return self._values

    def _next(self, literal: Quoted, pending: deque[str | Slot]) -> str | Slot:
        part = pending.popleft()
        if isinstance(part, str):
            self._before += part
            if not self._given:
                return part.replace("%", "%%") if self._style == "%s" and not self._had else part
            need(self._style in ("?", "%s"))
            self._values += [need(self._given).popleft() for _ in _OWN_MARK.findall(part)]
            return part
        if self._before.count("'") % 2:
            return self._quoted(literal, part, pending)
        is_sql = self._is_escaped(part) or fragments_of(self._site.scope, part.node)
        is_glued = re.match(r"[\w.]", str(pending[0]))
        if (
            is_sql
            or is_glued
            or part.spec not in ("", "d")
            or not _VALUE_COMES.search(self._before)
        ):
            self._before += "name"
            return part
        return self._mark(part.code)

    def _quoted(self, literal: Quoted, first: Slot, pending: deque[str | Slot]) -> str:
        """All between the quotes becomes one value, as `'%{word}%'` must."""
        need("'" in str(literal.parts[-1]))
        self._before, _, opening = self._before.rpartition("'")
        literal.parts[-1] = str(literal.parts[-1]).rpartition("'")[0].removesuffix("\\")
        need(_STRING_COMES.match(self._before.removesuffix("\\")))
        inside: list[str | Slot] = [opening, first]
        while not (isinstance(need(pending)[0], str) and "'" in str(pending[0])):
            inside.append(pending.popleft())
        closing, _, pending[0] = str(pending[0]).partition("'")
        need(not str(pending[0]).startswith("'"))
        # SQLAlchemy does not see `:name` before a cast.
        need(self._style != NAMED or not str(pending[0]).startswith(":"))
        parts = [self._as_data(it) for it in (*inside, closing.removesuffix("\\")) if it]
        is_text = type_of(self._site.scope, first.node) not in ("int", "float", "path")
        is_whole = is_text and parts == [first] and not first.spec and not first.conversion
        return self._mark(
            first.code if is_whole else written([Quoted("", "", self._site.file.quote, parts)])
        )

    def _as_data(self, part: str | Slot) -> str | Slot:
        """What was escaped for SQL or for the driver would be stored with its escapes."""
        if isinstance(part, str):
            need("\\" not in part)
            return part.replace("%%", "%") if self._style == "%s" and self._had else part
        fragments = "".join(fragments_of(self._site.scope, part.node))
        need(not self._is_escaped(part) and "'" not in fragments)
        return part

    def _is_escaped(self, slot: Slot) -> bool:
        sources = sources_of(self._site.scope, slot.node)
        return any(mentions(label_of(it), _ESCAPING) for it in sources if isinstance(it, ast.Call))

    def _mark(self, code: str) -> str:
        self._before += "?"
        if self._style != NAMED:
            self._values.append(code)
            return self._style.format(len(self._values))
        word = (re.findall(r"[a-z_]\w+", code) or ["value"])[-1]
        is_taken = f":{word}" in self._text or f"{word}=" in " ".join(self._values)
        is_free = word.isidentifier() and not iskeyword(word) and not is_taken
        name = word if is_free else f"value_{len(self._values) + 1}"
        self._values.append(f"{name}={code}")
        return f":{name}"
