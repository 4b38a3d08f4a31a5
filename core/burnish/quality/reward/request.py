"""What a chat prompt gives, and what it asks for."""

import ast
import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from burnish.quality.reward.chat import fenced_code, prose_of
from burnish.quality.reward.effect import has_effect
from burnish.quality.syntax.parsing import FunctionNode, NotJudgedError, ParsedModule, parse_module
from burnish.quality.syntax.recovery import recover
from burnish.quality.syntax.source import NAME, Source

_ASKING = (
    "write|implement|define|create|complete|finish|add|make|fix|refactor|rewrite|give|need|want"
)
# After one of these, a name is something to use or to test, and not the thing to write.
_ABOUT = "that|which|to|for|of|from|in|on|with|without|by|use|uses|using|calls?|like|around|sure"
_REQUEST = rf"(?i:\b(?:{_ASKING})\b(?:[ :,]+(?!(?:{_ABOUT})\b)[\w-]+){{0,6}}?)"
_NAMED = r"(?<![\w.])`?(?:(?:async )?def )?(?P<name>[A-Za-z_]\w*)"
_ASKED = (
    re.compile(rf"{_REQUEST}[ :,]+{_NAMED}\((?!s\))"),
    re.compile(rf"{_REQUEST} (?:function|method),? (?:(?:named|called) |(?=`)){_NAMED}(?![\w.])"),
    re.compile(rf"(?i:\b(?:named|called|signature:?) ){_NAMED}\("),
    re.compile(rf"\A\s*{_NAMED}\([^()]*\)`?(?::| should| must| returns| takes| ->|\s*\Z)"),
)


@dataclass(frozen=True)
class ChatRequest:
    """`given` has the prompt's top-level statements, each with the names that it binds."""

    given: tuple[tuple[str, frozenset[str]], ...] = ()
    wanted: frozenset[str] = frozenset()

    def answer_in(self, blocks: Sequence[str]) -> str:
        """The blocks as one module, less those that only show how to call what was asked for.

        It is empty if it lacks a function that was asked for, or has only a stub of it.
        """
        kept = [code for code in blocks if not self._is_example(code)]
        answer = "\n".join(kept)
        module = _parsed(answer) if self.wanted else None
        return answer if module is None or self.wanted <= _working(module) else ""

    def context_for(self, answer: str) -> str:
        """The given code that the answer uses, and does not write anew."""
        module = _parsed(answer) if self.given else None
        if module is None:
            return ""
        own = frozenset[str]().union(*map(_bound_by, module.tree.body))
        used = set(NAME.findall(answer)) | {"*"}
        kept = (code for code, names in self.given if names & used and not names <= own)
        return "".join(f"{code}\n" for code in kept)

    def _is_example(self, code: str) -> bool:
        module = _parsed(code) if self.wanted else None
        if module is None or module.functions:
            return False
        calls = (it.func for it in ast.walk(module.tree) if isinstance(it, ast.Call))
        return any(getattr(it, "id", None) in self.wanted for it in calls)


@lru_cache(maxsize=32)
def request_of(texts: tuple[str, ...], question: str) -> ChatRequest:
    """`texts` are all that came before the answer, and `question` is the user's last message."""
    blocks = [code for text in texts for code in fenced_code([text]) or _unfenced(text)]
    modules = [module for code in blocks if (module := _parsed(code, or_parts=True))]
    given = [(_text_of(it, module), _bound_by(it)) for module in modules for it in module.tree.body]
    prose = prose_of(question)
    names = {found["name"] for pattern in _ASKED for found in pattern.finditer(prose)}
    return ChatRequest(tuple(given), frozenset(it for it in names if not hasattr(builtins, it)))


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
