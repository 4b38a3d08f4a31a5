"""What a chat prompt gives, and what it asks for."""

import ast
import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from burnish.quality.reward.chat import fenced_code, prose_of
from burnish.quality.reward.effect import has_effect
from burnish.quality.semantic.names import BUILTINS
from burnish.quality.semantic.tree import label_of
from burnish.quality.syntax.parsing import FunctionNode, NotJudgedError, ParsedModule, parse_module
from burnish.quality.syntax.recovery import recover
from burnish.quality.syntax.source import NAME, Source

_WRITING = "write|implement|define|create|complete|finish|fix|refactor|rewrite"
# After one of these, a name is something to use or to test, and not the thing to write.
_ABOUT = (
    "that|which|to|for|of|from|in|on|with|without|by|use|uses|calls?|like|sure|tests?|[a-z]+ing"
)
_REQUEST = rf"(?i:\b(?:{_WRITING}|add|make|give|need|want)(?: (?!(?:{_ABOUT})\b)[\w-]+){{0,5}}?)"
_KIND = "(?:function|method|coroutine|generator|helper|class)"
_QUOTE = "[`'\"*]+"
# What is plainly a name: in quotes, with an underscore, or before its parameters.
_NAME = rf"(?:{_QUOTE}(?:(?:async )?def )?|(?=\w*[_(]))(?P<name>[A-Za-z_]\w*)(?![\w]|\.\w|\(s\))"
_ASKED = (
    re.compile(rf"{_REQUEST} {_KIND}[,:]? (?:named |called )?{_NAME}"),
    re.compile(rf"{_REQUEST} {_KIND},? (?:named|called) (?P<name>[A-Za-z_]\w*)"),
    re.compile(rf"{_REQUEST} {_NAME}(?:\([^()]*\))?(?:{_QUOTE})? {_KIND}"),
    re.compile(rf"(?i:\b(?:{_WRITING})(?: me)?:?) {_NAME}"),
    re.compile(rf"\b[Ss]ignature:? {_NAME}"),
    re.compile(rf"\A\s*{_NAME}\([^()]*\)`?(?::| should| must| returns| takes| ->|\s*\Z)"),
)
_REPAIRING = re.compile(r"(?im)(?:^|# )\W*(?:please )?(?:complete|finish|fix|implement)\b")
_MENTIONED = re.compile(r"`([A-Za-z_]\w*)\(")
_RESERVED = BUILTINS.union(keyword.kwlist)
_IN_AN_EXAMPLE = frozenset({"print", "len", "list", "str", "range", "Path", "run"})


@dataclass(frozen=True)
class ChatRequest:
    """`given` has the prompt's top-level statements, each with the names that it binds."""

    given: tuple[tuple[str, frozenset[str]], ...] = ()
    wanted: frozenset[str] = frozenset()

    def judged_in(self, blocks: Sequence[str]) -> tuple[str, str]:
        """The context and the answer. A block that only shows how to call it is context too.

        The answer is empty if it lacks what was asked for, or has only a stub of it.
        """
        examples = {code: module for code in blocks if (module := self._as_example(code))}
        answer = "\n".join(code for code in blocks if code not in examples)
        module = _parsed(answer) if self.wanted or self.given else None
        if module is None:
            return "", answer
        if not self.wanted <= _working(module):
            return "", ""
        shown = (it for example in examples.values() for it in _statements(example))
        return _used_by(module, (*self.given, *shown)), answer

    def _as_example(self, code: str) -> ParsedModule | None:
        module = _parsed(code) if self.wanted else None
        if module is None or module.functions:
            return None
        nodes = list(ast.walk(module.tree))
        called = {label_of(it) for it in nodes if isinstance(it, ast.Call)}
        return module if called & self.wanted and called <= self.wanted | _IN_AN_EXAMPLE else None


@lru_cache(maxsize=32)
def request_of(texts: tuple[str, ...], question: str) -> ChatRequest:
    """`texts` are all that came before the answer, and `question` is the user's last message."""
    blocks = [code for text in texts for code in fenced_code([text]) or _unfenced(text)]
    modules = [module for code in blocks if (module := _parsed(code, or_parts=True))]
    given = [it for module in modules for it in _statements(module)]
    prose = prose_of(question)
    names = _wanted(prose, [it.name for module in modules for it in module.functions])
    bound = frozenset[str]().union(*(names for _, names in given))
    # What the prose shows how to call is there to be used, unless it is what is asked for.
    existing = sorted(set(_MENTIONED.findall(prose)) - names - bound - _RESERVED)
    given += [(f"from context import {name}", frozenset([name])) for name in existing]
    return ChatRequest(tuple(given), frozenset(names - _RESERVED))


def _wanted(prose: str, functions: list[str]) -> set[str]:
    """To fix or complete the one function that is given asks for that."""
    names = {found["name"] for pattern in _ASKED for found in pattern.finditer(prose)}
    is_about_it = len(functions) == 1 and _REPAIRING.search(prose)
    return {functions[0].rpartition(".")[2]} if is_about_it and not names else names


def _used_by(answer: ParsedModule, given: Sequence[tuple[str, frozenset[str]]]) -> str:
    """The given code that an answer uses, and does not write anew."""
    own = frozenset[str]().union(*map(_bound_by, answer.tree.body))
    used = {*NAME.findall(answer.source.text), "*"}
    return "".join(f"{code}\n" for code, names in given if names & used and not names <= own)


def _statements(module: ParsedModule) -> list[tuple[str, frozenset[str]]]:
    return [(_text_of(it, module), _bound_by(it)) for it in module.tree.body]


def _unfenced(text: str) -> list[str]:
    """Code may follow the prose with no fence."""
    start = re.search(r"^(?:def|class|import|from \S+ import|async def) |^[A-Z_]+ = ", text, re.M)
    return [text[start.start() :]] if start else []


def _parsed(code: str, *, or_parts: bool = False) -> ParsedModule | None:
    try:
        return parse_module(Source(code))
    except SyntaxError:
        recovered = recover(Source(code)) if or_parts else None
        return recovered.module if recovered else None
    except NotJudgedError:
        return None


def _text_of(statement: ast.stmt, module: ParsedModule) -> str:
    first = min(it.lineno for it in (statement, *getattr(statement, "decorator_list", ())))
    return "\n".join(module.source.lines[first - 1 : statement.end_lineno])


def _bound_by(statement: ast.stmt) -> frozenset[str]:
    if isinstance(statement, FunctionNode | ast.ClassDef):
        return frozenset([statement.name])
    nodes = list(ast.walk(statement))
    names = {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
    aliases = (it.asname or it.name.partition(".")[0] for it in nodes if isinstance(it, ast.alias))
    return frozenset(names.union(aliases))


def _working(module: ParsedModule) -> set[str]:
    """The classes, and the functions that do something."""
    source = module.source
    names = {it.name for it in ast.walk(module.tree) if isinstance(it, ast.ClassDef)}
    for it in module.functions:
        first = it.node.body[0]
        start = source.offset(first.lineno, source.column(first.lineno, first.col_offset))
        end = source.offset(it.last_line, len(source.lines[it.last_line - 1]) + 1)
        if has_effect(module, start, end):
            names.add(it.node.name)
    return names
