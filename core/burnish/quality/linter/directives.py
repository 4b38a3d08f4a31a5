"""What a suppression comment says, in Burnish's own form or in another tool's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from burnish.quality.rules.catalogue import all_rules, find_rule

EVERY_RULE = "*"
ANY_DIRECTIVE = re.compile(
    r"#\s*(?:no(?:qa|sec)|burnish|(?:ruff|flake8|type?|ty|pyright)\s*:)", re.I
)
_NOQA = re.compile(r"#\s*((?:ruff|flake8)\s*:\s*)?noqa\b(?:\s*:([\w\s,-]*))?", re.I)
_NOSEC = re.compile(r"#\s*nosec\b:?([\w\s,]*)", re.I)
_IGNORE = re.compile(r"#\s*(burnish|ruff)\s*:\s*(file-)?ignore\b(?:\s*\[([^\]]*)\]?)?", re.I)
_TYPE_IGNORE = re.compile(r"#\s*(type|ty|pyright)\s*:\s*ignore\b")
_NAME = re.compile(r"([\w-]+)(?:#(\d{1,9}))?")
_BANDIT_CODE = re.compile(r"\b[BS][1-7]\d\d\b")


@dataclass(frozen=True)
class Directive:
    """`text` has only the names that are known: the rest of a comment may hold anything.

    `numbered` are single findings, as in `rule#2`. `unknown` are the words that name no rule.
    """

    text: str
    rules: frozenset[str]
    whole_file: bool = False
    numbered: frozenset[tuple[str, int]] = frozenset()
    unknown: tuple[str, ...] = ()
    is_burnishs: bool = False
    of_types: bool = False


def directives_in(comment: str) -> Iterator[Directive]:
    """One comment may hold several."""
    if not ANY_DIRECTIVE.search(comment):
        return
    for match in _NOQA.finditer(comment):
        head = "# ruff: noqa" if match[1] else "# noqa"
        yield _listing(head, ": {}", match[2], whole_file=bool(match[1]))
    for match in _IGNORE.finditer(comment):
        head = f"# {match[1]}: {match[2] or ''}ignore".lower()
        yield _listing(head, "[{}]", match[3], whole_file=bool(match[2]))
    for match in _NOSEC.finditer(comment):
        if _BANDIT_CODE.search(match[1]):
            yield _listing("# nosec", " {}", match[1], whole_file=False)
        else:
            yield Directive("# nosec", _bandit_rules())
    if typed := _TYPE_IGNORE.search(comment):
        yield Directive(f"# {typed[1]}: ignore", type_rules(), of_types=True)


def _listing(head: str, form: str, listed: str | None, *, whole_file: bool) -> Directive:
    is_burnishs = head.startswith("# burnish")
    if listed is None:
        return Directive(head, frozenset({EVERY_RULE}), whole_file, is_burnishs=is_burnishs)
    names = [(match, find_rule(match[1])) for match in _NAME.finditer(listed)]
    return Directive(
        head + form.format(", ".join(match[0] for match, rule in names if rule)),
        frozenset(rule.id for match, rule in names if rule and not match[2]),
        whole_file,
        frozenset((rule.id, int(match[2])) for match, rule in names if rule and match[2]),
        tuple(match[1] for match, rule in names if not rule),
        is_burnishs,
    )


@cache
def _bandit_rules() -> frozenset[str]:
    return frozenset(
        rule.id
        for rule in all_rules().values()
        if rule.dimension == "security" or any(map(_BANDIT_CODE.match, rule.codes))
    )


@cache
def type_rules() -> frozenset[str]:
    """The rules that `# type: ignore` silences."""
    every = all_rules().values()
    return frozenset(it.id for it in every if it.type_error or any(map(str.islower, it.codes)))
