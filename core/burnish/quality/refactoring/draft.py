"""A function's text, changed by whole lines so that comments and layout stay as they are."""

import ast
from dataclasses import dataclass
from functools import cached_property

from burnish.quality.semantic.tree import FUNCTIONS, Function, Tree
from burnish.quality.syntax.parsing import parse
from burnish.quality.syntax.source import STRING_OR_COMMENT, Source, indentation

_USUAL_WIDTHS = (88, 100, 120)


@dataclass(frozen=True)
class Splice:
    """`lines` take the place of those from `first` to `last`. If `safe`, behaviour is the same."""

    first: int
    last: int
    lines: list[str]
    safe: bool = True


def spliced(lines: list[str], splices: list[Splice]) -> list[str]:
    """The lines of a file after splices that do not overlap."""
    for it in sorted(splices, key=lambda it: -it.first):
        lines = [*lines[: it.first - 1], *it.lines, *lines[it.last :]]
    return lines


def reindented(lines: list[str], old: str, new: str) -> list[str]:
    """Statements at a new margin. The lines that go on with a string are its value, and stay."""
    quoted = _within_strings(Source("\n".join(lines)))
    return [
        line
        if number in quoted or not line.strip() or not line.startswith(old)
        else new + line[len(old) :]
        for number, line in enumerate(lines, 1)
    ]


def _within_strings(source: Source) -> set[int]:
    lines: set[int] = set()
    for found in STRING_OR_COMMENT.finditer(source.text):
        if "\n" in found[0]:
            line = source.position(found.start())[0]
            lines.update(range(line + 1, line + found[0].count("\n") + 1))
    return lines


def width_of(source: Source) -> int:
    """The line length that a file keeps to, a few stray lines apart."""
    lengths = sorted(map(len, source.lines))
    usual = lengths[len(lengths) * 98 // 100]
    return next((width for width in _USUAL_WIDTHS if usual <= width), _USUAL_WIDTHS[-1])


def first_line(statement: ast.stmt) -> int:
    """That of its first decorator, if it has one."""
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def top_of(source: Source, statement: ast.stmt) -> int:
    """The first of the comments that stand right above a statement, or its own first line."""
    top = first_line(statement)
    comment = indentation(source.lines[top - 1]) + "#"
    while top > 1 and source.lines[top - 2].startswith(comment):
        top -= 1
    # The last line of a string may look like a comment.
    above = source.lines[top - 1 : first_line(statement) - 1]
    return first_line(statement) if any('"""' in it or "'''" in it for it in above) else top


def bottom_of(source: Source, statement: ast.stmt, margin: str) -> int:
    """A statement's last line, or that of the comments after it which start with `margin`."""
    bottom = statement.end_lineno or statement.lineno
    for number, line in enumerate(source.lines[bottom:], bottom + 1):
        if line.startswith(margin) and line.lstrip().startswith("#"):
            bottom = number
        elif line.strip():
            break
    return bottom


class Draft:
    """One function, parsed alone. Its lines keep the numbers that they have in the file."""

    def __init__(self, lines: list[str], first: int, width: int) -> None:
        self.lines, self.first, self.width = lines, first, width
        is_indented = bool(indentation(lines[0]))
        padding = [""] * (first - 2) + ["if _:"] if is_indented else [""] * (first - 1)
        self.source = Source("\n".join([*padding, *lines]))
        top = parse(self.source.text).body[0]
        node = top.body[0] if isinstance(top, ast.If) else top
        if not isinstance(node, FUNCTIONS):
            raise SyntaxError("not a function")
        self.function: Function = node
        self.tree = Tree(node, {})

    @classmethod
    def of(cls, source: Source, function: Function, width: int) -> "Draft":
        first, margin = first_line(function), indentation(source.lines[function.lineno - 1])
        last = max(bottom_of(source, function, margin + blank) for blank in " \t")
        return cls(source.lines[first - 1 : last], first, width)

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1

    @cached_property
    def indent(self) -> str:
        """One level of indentation."""
        return self.margin(self.function.body[0]).removeprefix(self.margin(self.function))

    def after(self, splice: Splice) -> "Draft":
        return Draft(spliced(self.source.lines, [splice])[self.first - 1 :], self.first, self.width)

    def span(self, first: int, last: int) -> list[str]:
        return self.source.lines[first - 1 : last]

    def margin(self, statement: ast.stmt) -> str:
        return indentation(self.source.lines[statement.lineno - 1])

    def offsets(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        start = self.source.byte_offset(node.lineno, node.col_offset)
        return start, self.source.byte_offset(node.end_lineno or 0, node.end_col_offset or 0)

    def text(self, node: ast.expr | ast.stmt) -> str:
        return self.source.text[slice(*self.offsets(node))]

    def has_own_lines(self, block: list[ast.stmt]) -> bool:
        """Whether each statement starts a line: none follows a colon, semicolon or backslash."""
        return all(
            it.col_offset == len(self.margin(it)) and not self._is_continued(it.lineno)
            for it in block
        )

    def _is_continued(self, line: int) -> bool:
        return self.source.lines[line - 2].endswith("\\") and line - 1 not in self.comments

    def extent(self, block: list[ast.stmt]) -> tuple[int, int]:
        """The first and last lines of a whole block, with its comments."""
        top = first_line(block[0])
        while self.source.lines[top - 2].lstrip()[:1] in ("", "#") and top - 1 not in self._quoted:
            top -= 1
        return top, bottom_of(self.source, block[-1], self.margin(block[0]))

    def moved(self, first: int, last: int, old: str, new: str) -> list[str]:
        return reindented(self.span(first, last), old, new)

    @cached_property
    def comments(self) -> dict[int, str]:
        """By line."""
        found = STRING_OR_COMMENT.finditer(self.source.text)
        return {self.source.position(it.start())[0]: it[0] for it in found if it[0][0] == "#"}

    def starts_paragraph(self, statement: ast.stmt) -> bool:
        above = self.source.lines[statement.lineno - 2]
        return not above.strip() or top_of(self.source, statement) < statement.lineno

    def comments_in(self, first: int, last: int) -> list[str]:
        return [text for line, text in self.comments.items() if first <= line <= last]

    @cached_property
    def _quoted(self) -> set[int]:
        return _within_strings(self.source)

    def fits(self, line: str) -> bool:
        return "\n" not in line and len(line.expandtabs(4)) <= self.width

    def bracketed(self, head: str, items: list[str], tail: str) -> list[str]:
        """`head(a, b)tail` on as few lines as fit. `head` starts with its margin."""
        margin, listed = indentation(head), ", ".join(items)
        if self.fits(whole := f"{head}({listed}){tail}") or not items:
            return [whole]
        inner = margin + self.indent
        middle = [inner + listed] if self.fits(inner + listed) else [f"{inner}{i}," for i in items]
        return [f"{head}(", *middle, f"{margin}){tail}"]
