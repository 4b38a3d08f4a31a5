"""Parsing, with the limits past which a file is refused."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from burnish.quality.syntax.source import STRING_OR_COMMENT, Source
from burnish.reading import MAX_CODE

MAX_DEPTH = 1000
# Each takes up to 800 bytes while its file is analysed.
MAX_TOKENS = 750_000

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef

_FILENAME = "burnish-scored-source"
_TOO_DEEP = (
    f"nested too deeply to judge (the limits are {MAX_DEPTH:,} levels of syntax, 200 brackets "
    "and 99 indents). Split the expression or block, or exclude the file."
)
# Each of these opens at most two levels.
_NESTS = re.compile(r"[-+*/%@&|^~<>.(\[{]|\b(?:not|if|lambda|await|yield|and|or)\b")
_TOKEN = re.compile(rf"{STRING_OR_COMMENT.pattern}|\w+|[^ \t]")
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
# CPython 3.11 keeps the depth count of ast.parse in state that all threads share.
_PARSER = threading.Lock()


class NotJudgedError(Exception):
    """Source that can have no score. The message names the cause and the next step."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


class AnalyzerError(NotJudgedError):
    """An analyzer failed. The same source may well be judged next time."""


@dataclass(frozen=True)
class Function:
    """A function at any depth. `first_line` is that of its first decorator."""

    name: str
    node: FunctionNode
    first_line: int
    last_line: int


@dataclass(frozen=True)
class ParsedModule:
    """Source that parses. Its functions, and the lines that start a statement, are in order."""

    source: Source
    tree: ast.Module
    functions: list[Function]
    statement_lines: list[int]


def check_limits(text: str) -> None:
    """Raise for text that is refused without being parsed."""
    if len(text) > MAX_CODE or (not text.isascii() and len(text.encode()) > MAX_CODE):
        raise NotJudgedError("larger than 2 MB, the most that is judged. Split or exclude it.")
    if len(text) > MAX_TOKENS and any(islice(_TOKEN.finditer(text), MAX_TOKENS, None)):
        raise NotJudgedError(
            f"it has over {MAX_TOKENS:,} tokens, the most that is judged. Split it."
        )
    if (offset := text.find("\0")) >= 0:
        line = text.count("\n", 0, offset) + 1
        raise NotJudgedError(
            f"line {line} holds a NUL byte (null character), which Python does not accept. "
            "Remove it, or save the file as UTF-8.",
            line,
        )


def parse(text: str) -> ast.Module:
    """The tree of normalized text. Raises SyntaxError, or NotJudgedError if it is too deep."""
    with _PARSER:
        # Python warns of such things as bad escapes while it parses; those are findings here.
        warnings.filterwarnings("ignore", module=_FILENAME)
        try:
            return ast.parse(text, _FILENAME)
        except (RecursionError, MemoryError) as error:
            raise NotJudgedError(_TOO_DEEP) from error
        except ValueError as error:
            raise SyntaxError(str(error)) from error
        except SyntaxError as error:
            if error.msg.startswith(("too many nested", "too many levels")):
                raise NotJudgedError(_TOO_DEEP, error.lineno) from error
            raise


def parses(text: str) -> bool:
    """Whether normalized text is within the grammar of the running Python."""
    try:
        parse(text)
    except (SyntaxError, NotJudgedError):
        return False
    return True


def parse_module(source: Source) -> ParsedModule:
    """Parse and outline a file. Raises as `parse` does."""
    tree = parse(source.text)
    functions: list[Function] = []
    statement_lines: set[int] = set()
    pending: list[tuple[ast.AST, str, int]] = [(node, "", 1) for node in tree.body]
    while pending:
        node, scope, depth = pending.pop()
        if isinstance(node, ast.stmt | ast.ExceptHandler):
            statement_lines.add(node.lineno)
        if isinstance(node, FunctionNode):
            first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            functions.append(Function(scope + node.name, node, first, node.end_lineno or first))
        if isinstance(node, FunctionNode | ast.ClassDef):
            scope += f"{node.name}."
        children = list(_statements_in(node))
        _check_depth(node, children, depth, source)
        pending.extend((child, scope, depth + 1) for child in children)
    functions.sort(key=lambda function: function.first_line)
    return ParsedModule(source, tree, functions, sorted(statement_lines))


def _statements_in(node: ast.AST) -> Iterator[ast.AST]:
    if hasattr(node, "body") or isinstance(node, ast.Match):
        for block in _BLOCKS:
            yield from getattr(node, block, ())


def _check_depth(node: ast.AST, children: list[ast.AST], depth: int, source: Source) -> None:
    """Only a statement with a great many operators can be too deep, so few have to be walked."""
    place = vars(node)
    first = place.get("lineno")
    if first is not None:
        first = place["decorator_list"][0].lineno if place.get("decorator_list") else first
        last = getattr(children[0], "lineno", first + 1) if children else place["end_lineno"]
        if first == last and not children:
            if depth + place["end_col_offset"] - place["col_offset"] <= MAX_DEPTH:
                return
        else:
            text = "\n".join(source.lines[first - 1 : last])
            if depth + len(text) <= MAX_DEPTH or depth + 2 * len(_NESTS.findall(text)) < MAX_DEPTH:
                return
    nested = set(children)
    level = [child for child in ast.iter_child_nodes(node) if child not in nested]
    while level:
        depth += 1
        level = [child for parent in level for child in ast.iter_child_nodes(parent)]
    if depth > MAX_DEPTH:
        raise NotJudgedError(_TOO_DEEP, first)
