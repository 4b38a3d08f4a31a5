"""The comments with which users silence a finding. The reward reads none of them."""

import ast
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, islice

from burnish.quality.model.finding import Edit, Finding
from burnish.quality.rules.catalogue import all_rules, find_rule
from burnish.quality.rules.reliability.names import UNDEFINED_NAME
from burnish.quality.syntax.parsing import NotJudgedError, ParsedModule, parse_module
from burnish.quality.syntax.source import STRING_OR_COMMENT, Source, normalize

_EVERY_RULE = "*"
_ANY_DIRECTIVE = re.compile(
    r"#\s*(?:no(?:qa|sec)|(?:burnish|ruff|flake8|type?|ty|pyright)\s*:)", re.I
)
_NOQA = re.compile(r"#\s*((?:ruff|flake8)\s*:\s*)?noqa\b(?:\s*:([\w\s,-]*))?", re.I)
_NOSEC = re.compile(r"#\s*nosec\b:?([\w\s,]*)", re.I)
_IGNORE = re.compile(r"#\s*(?:burnish|ruff)\s*:\s*(file-)?ignore\b(?:\s*\[([^\]]*)\]?)?", re.I)
_TYPE_IGNORE = re.compile(r"#\s*(?:type|ty|pyright)\s*:\s*ignore\b")
_OWN_LIST = re.compile(r"#\s*burnish\s*:\s*ignore\s*\[")
_NUMBERED = re.compile(r"([\w-]+)#(\d{1,9})")
_BANDIT_CODE = re.compile(r"\b[BS][1-7]\d\d\b")
# A module that makes its names as it runs. This hides undefined names as surely as a comment does,
# so it counts as a suppression, and the reward takes no notice of it.
_MAKES_GLOBALS = re.compile(
    r"\b(?:globals|locals|vars)\(\)(?:\.update|\[.*\] = |\s*$)|\._convert_\(|\bglobal_enum\b"
    r"|\bexec\(.*\bglobals\(\)",
    re.M,
)
_WHOLE_FILE = 0


def unsuppressed(findings: list[Finding], module: ParsedModule) -> list[Finding]:
    """The findings that no comment silences.

    A comment counts on the first or last line of a finding, on the first line of its statement,
    and on the first line from the finding's start that can hold a comment at all.
    """
    source = module.source
    if any(it.rule == UNDEFINED_NAME.id for it in findings) and _makes_globals(source.text):
        findings = [finding for finding in findings if finding.rule != UNDEFINED_NAME.id]
    if not findings or not (_ANY_DIRECTIVE.search(source.text) or "no_type_check" in source.text):
        return findings
    comments, continued = _comments(source)
    silenced = _silenced(module, comments)

    def is_silenced(finding: Finding) -> bool:
        lines = (_WHOLE_FILE, *_reach(finding, module.statement_lines, continued))
        return any(not silenced[line].isdisjoint((finding.rule, _EVERY_RULE)) for line in lines)

    return [finding for finding in findings if not is_silenced(finding)]


def without_numbered(findings: list[Finding], source: Source) -> list[Finding]:
    """Less those that a comment names by number: `ignore[rule#2]` is a line's second of a rule."""
    if not findings or not _OWN_LIST.search(source.text):
        return findings
    comments, continued = _comments(source)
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
    comments, continued = _comments(text)
    line = _comment_line(finding, continued)
    if line > len(text.lines):
        return None
    code, comment, name = text.lines[line - 1], comments.get(line, ""), finding.rule
    kin = [other for other in others if other.rule == finding.rule and other != finding]
    statements = _statement_lines(text, line) if kin else []
    if any(line in _reach(other, statements, continued) for other in kin):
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


def _reach(finding: Finding, statement_lines: list[int], continued: set[int]) -> tuple[int, ...]:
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
    listed = " ".join(match[2] or "" for match in _IGNORE.finditer(comment))
    named = ((find_rule(name), number) for name, number in _NUMBERED.findall(listed))
    return {(found.id, int(number)) for found, number in named if found}


def whole_file_suppressions(text: str) -> set[str]:
    """The rules that are silenced throughout a normalized text."""
    silenced = {UNDEFINED_NAME.id} if _makes_globals(text) else set()
    if _ANY_DIRECTIVE.search(text):
        for comment in _comments(Source(text))[0].values():
            silenced.update(*(rules for whole_file, rules in _directives(comment) if whole_file))
    return set(all_rules()) if _EVERY_RULE in silenced else silenced


def _makes_globals(text: str) -> bool:
    marks = ("globals()", "locals()", "vars()", "_convert_", "global_enum")
    return any(mark in text for mark in marks) and bool(_MAKES_GLOBALS.search(text))


def _comments(source: Source) -> tuple[dict[int, str], set[int]]:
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


def _silenced(module: ParsedModule, comments: dict[int, str]) -> defaultdict[int, set[str]]:
    silenced: defaultdict[int, set[str]] = defaultdict(set)
    first_statement = module.statement_lines[0] if module.statement_lines else 1
    for line, comment in comments.items():
        if not _ANY_DIRECTIVE.search(comment):
            continue
        for whole_file, rules in _directives(comment):
            silenced[_WHOLE_FILE if whole_file else line] |= rules
        if _TYPE_IGNORE.search(comment):
            silenced[_WHOLE_FILE if line < first_statement else line] |= _type_rules()
    for function in module.functions:
        if any(map(_is_no_type_check, function.node.decorator_list)):
            for line in range(function.first_line, function.last_line + 1):
                silenced[line] |= _type_rules()
    return silenced


def _directives(comment: str) -> Iterator[tuple[bool, set[str]]]:
    for match in (*_NOQA.finditer(comment), *_IGNORE.finditer(comment)):
        yield bool(match[1]), {_EVERY_RULE} if match[2] is None else _named(match[2])
    for match in _NOSEC.finditer(comment):
        yield False, _named(match[1]) if _BANDIT_CODE.search(match[1]) else _bandit_rules()


def _named(names: str) -> set[str]:
    listed = re.findall(r"[\w-]+", _NUMBERED.sub("", names))
    return {rule.id for name in listed if (rule := find_rule(name))}


def _bandit_rules() -> set[str]:
    return {
        rule.id
        for rule in all_rules().values()
        if rule.dimension == "security" or any(map(_BANDIT_CODE.match, rule.codes))
    }


def _type_rules() -> set[str]:
    every = all_rules().values()
    return {rule.id for rule in every if rule.type_error or any(map(str.islower, rule.codes))}


def _is_no_type_check(decorator: ast.expr) -> bool:
    return getattr(decorator, "attr", getattr(decorator, "id", "")) == "no_type_check"
