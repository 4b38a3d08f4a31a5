"""The comments with which users silence a finding. The reward reads none of them."""

import ast
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import NamedTuple

from burnish.quality.linter.directives import (
    ANY_DIRECTIVE,
    EVERY_RULE,
    Directive,
    directives_in,
    type_rules,
)
from burnish.quality.model.finding import Edit, Finding
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.rules.reliability.names import UNDEFINED_NAME
from burnish.quality.syntax.parsing import NotJudgedError, ParsedModule, parse_module
from burnish.quality.syntax.source import STRING_OR_COMMENT, Source, normalize

_OWN_LIST = re.compile(r"#\s*burnish\s*:\s*ignore\s*\[")
# A module that makes its names as it runs. This hides undefined names as surely as a comment does,
# so it counts as a suppression, and the reward takes no notice of it.
_MAKES_GLOBALS = re.compile(
    r"\b(?:globals|locals|vars)\(\)(?:\.update|\[.*\] = |\s*$)|\._convert_\(|\bglobal_enum\b"
    r"|\bexec\(.*\bglobals\(\)",
    re.M,
)
WHOLE_FILE = 0


class Placed(NamedTuple):
    """A directive, the line that it stands on, and the lines that it covers."""

    directive: Directive
    line: int
    covers: Sequence[int]


def may_suppress(text: str) -> bool:
    """False for most files, which spares them the search for comments."""
    return bool(ANY_DIRECTIVE.search(text)) or "no_type_check" in text


def unsuppressed(findings: list[Finding], module: ParsedModule) -> list[Finding]:
    """The findings that no comment silences.

    A comment counts on the first or last line of a finding, on the first line of its statement,
    and on the first line from the finding's start that can hold a comment at all.
    """
    source = module.source
    if any(it.rule == UNDEFINED_NAME.id for it in findings) and _makes_globals(source.text):
        findings = [finding for finding in findings if finding.rule != UNDEFINED_NAME.id]
    if not findings or not may_suppress(source.text):
        return findings
    comments, continued = comments_of(source)
    silenced = _silenced(module, comments)

    def is_silenced(finding: Finding) -> bool:
        lines = (WHOLE_FILE, *reach(finding, module.statement_lines, continued))
        return any(not silenced[line].isdisjoint((finding.rule, EVERY_RULE)) for line in lines)

    return [finding for finding in findings if not is_silenced(finding)]


def without_numbered(findings: list[Finding], source: Source) -> list[Finding]:
    """Less those that a comment names by number: `ignore[rule#2]` is a line's second of a rule."""
    if not findings or not _OWN_LIST.search(source.text):
        return findings
    comments, continued = comments_of(source)
    numbered = {line: _numbered(comment) for line, comment in comments.items()}
    seen: Counter[tuple[int, str]] = Counter()
    kept = []
    for finding in findings:
        line = _comment_line(finding, continued)
        seen[line, finding.rule] += 1
        if (finding.rule, seen[line, finding.rule]) not in numbered.get(line, ()):
            kept.append(finding)
    return kept


def suppress(source: str, finding: Finding, others: Iterable[Finding] = ()) -> Edit | None:
    """The edit that silences a finding, and none of the `others` of its source.

    None if the source has no line on which the comment could stand.
    """
    text = Source(normalize(source))
    comments, continued = comments_of(text)
    line = _comment_line(finding, continued)
    if line > len(text.lines):
        return None
    code, comment, name = text.lines[line - 1], comments.get(line, ""), finding.rule
    kin = [other for other in others if other.rule == finding.rule and other != finding]
    statements = _statement_lines(text, line) if kin else []
    if any(line in reach(other, statements, continued) for other in kin):
        earlier = (it for it in kin if (it.line, it.column) < (finding.line, finding.column))
        rank = sum(_comment_line(other, continued) == line for other in earlier)
        name += f"#{_number_of(finding.rule, rank, comment)}"
    if existing := _OWN_LIST.search(comment):
        column = len(code) - len(comment) + existing.end() + 1
        return Edit(line, column, line, column, f"{name}, ")
    addition = f"{'  ' if code.strip() else ''}# burnish: ignore[{name}]"
    return Edit(line, len(code.rstrip()) + 1, line, len(code) + 1, addition)


def _number_of(rule: str, rank: int, comment: str) -> int:
    """The number of a finding that has `rank` others before it, beside those already silenced."""
    taken = _numbered(comment)
    return next(islice((it for it in count(1) if (rule, it) not in taken), rank, None))


def reach(finding: Finding, statement_lines: list[int], continued: set[int]) -> tuple[int, ...]:
    """The lines on which a comment counts for a finding."""
    index = bisect_right(statement_lines, finding.line)
    statement = statement_lines[index - 1] if index else finding.line
    return statement, _comment_line(finding, continued), finding.end_line


def _statement_lines(source: Source, line: int) -> list[int]:
    """If they cannot be known, as in a cell with magics, all from `line` on may be one."""
    try:
        return parse_module(source).statement_lines
    except (SyntaxError, NotJudgedError):
        return [line]


def _numbered(comment: str) -> set[tuple[str, int]]:
    return {pair for directive in directives_in(comment) for pair in directive.numbered}


def whole_file_suppressions(text: str) -> set[str]:
    """The rules that are silenced throughout a normalized text."""
    silenced = {UNDEFINED_NAME.id} if _makes_globals(text) else set()
    if ANY_DIRECTIVE.search(text):
        for comment in comments_of(Source(text))[0].values():
            silenced.update(*(it.rules for it in directives_in(comment) if it.whole_file))
    return set(all_rules()) if EVERY_RULE in silenced else silenced


def _makes_globals(text: str) -> bool:
    marks = ("globals()", "locals()", "vars()", "_convert_", "global_enum")
    return any(mark in text for mark in marks) and bool(_MAKES_GLOBALS.search(text))


def comments_of(source: Source) -> tuple[dict[int, str], set[int]]:
    """The comment of each line, and the lines that can take no more: those that end in a string
    or with a backslash, and a script's `#!` line."""
    comments: dict[int, str] = {}
    continued = {1} if source.text.startswith("#!") else set()
    for match in STRING_OR_COMMENT.finditer(source.text):
        if match[0][0] == "#":
            comments[source.position(match.start())[0]] = match[0]
        elif "\n" in match[0]:
            first = source.position(match.start())[0]
            continued.update(range(first, first + match[0].count("\n")))
    backslashed = {number for number, line in enumerate(source.lines, 1) if line.endswith("\\")}
    return comments, continued | (backslashed - comments.keys())


def _comment_line(finding: Finding, continued: set[int]) -> int:
    line = finding.line
    while line in continued:
        line += 1
    return line


def placed_directives(module: ParsedModule, comments: dict[int, str]) -> Iterator[Placed]:
    """The directives in a module's comments, and its uses of `@no_type_check`."""
    first_statement = module.statement_lines[0] if module.statement_lines else 1
    for line, comment in comments.items():
        for directive in directives_in(comment):
            is_whole = directive.whole_file or (directive.of_types and line < first_statement)
            yield Placed(directive, line, (WHOLE_FILE if is_whole else line,))
    for function in module.functions:
        for decorator in filter(_is_no_type_check, function.node.decorator_list):
            lines = range(function.first_line, function.last_line + 1)
            yield Placed(Directive("@no_type_check", type_rules()), decorator.lineno, lines)


def _silenced(module: ParsedModule, comments: dict[int, str]) -> defaultdict[int, set[str]]:
    silenced: defaultdict[int, set[str]] = defaultdict(set)
    for directive, _, lines in placed_directives(module, comments):
        for line in lines:
            silenced[line] |= directive.rules
    return silenced


def _is_no_type_check(decorator: ast.expr) -> bool:
    return getattr(decorator, "attr", getattr(decorator, "id", "")) == "no_type_check"
