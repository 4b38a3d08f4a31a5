"""The rule pages, made from the rules. `python -m burnish.quality.manual docs` writes them."""

import sys
from pathlib import Path

from burnish.quality.model.finding import DIMENSIONS, Dimension
from burnish.quality.model.rule import Rule
from burnish.quality.rules.catalogue import all_rules

_NOTICE = (
    "<!-- Made from the rules by `python -m burnish.quality.manual docs`. -->\n<!-- fmt:off -->"
)
_INTRODUCTION = """\
# Rules

`burnish rules` lists these, and `burnish rules RULE` explains one. Settings and suppression
comments name a rule by its id, or by any ruff, bandit or ty code on its page. The severity is the
usual one; a finding may be graver or milder where the code shows more or less risk.
"""


def describe(rule: Rule) -> str:
    """A rule's manual, in Markdown."""
    facts = [rule.dimension.capitalize(), f"{rule.severity} severity"]
    if rule.cwe:
        facts.append(f"[CWE-{rule.cwe}](https://cwe.mitre.org/data/definitions/{rule.cwe}.html)")
    if not rule.in_tests:
        facts.append("not reported in test files")
    codes = ", ".join(f"`{code}`" for code in rule.codes)
    return "\n\n".join(
        [
            f"## {rule.id}",
            f"**{rule.what[:1].upper()}{rule.what[1:]}.** {rule.why}",
            ", ".join(facts) + "." + (f" Also named {codes}." if codes else ""),
            f"Bad:\n\n{_code(rule.bad)}",
            f"Good:\n\n{_code(rule.good)}\n",
        ]
    )


def pages() -> dict[str, str]:
    """The text of each page, by its path in the docs folder."""
    index = "\n".join([_NOTICE, _INTRODUCTION, *map(_table, DIMENSIONS)])
    return {"rules.md": index} | {f"rules/{name}.md": _page(name) for name in DIMENSIONS}


def _rules(dimension: Dimension) -> list[Rule]:
    return [rule for rule in all_rules().values() if rule.dimension == dimension]


def _table(dimension: Dimension) -> str:
    rows = "".join(
        f"| [{rule.id}](rules/{dimension}.md#{rule.id}) | {rule.severity} | {rule.cwe or ''} "
        f"| {rule.what.replace('|', '&#124;')} |\n"
        for rule in _rules(dimension)
    )
    header = "| Rule | Severity | CWE | Finds |\n|---|---|---|---|"
    return f"## {dimension.capitalize()}\n\n{header}\n{rows}"


def _page(dimension: Dimension) -> str:
    title = f"# {dimension.capitalize()} rules\n"
    return "\n".join([_NOTICE, title, *map(describe, _rules(dimension))])


def _code(example: str) -> str:
    """Fenced, with invisible characters spelt out and a long example cut short."""
    lines = example.strip("\n").split("\n")
    if len(lines) > 60:
        lines = [*lines[:12], f"# ... and {len(lines) - 12:,} more lines"]
    shown = "".join(
        char if char.isprintable() or char in "\n\t" else f"<U+{ord(char):04X}>"
        for char in "\n".join(lines)
    )
    return f"```python\n{shown}\n```"


def write_pages(folder: Path) -> None:
    """Write the pages under a docs folder."""
    (folder / "rules").mkdir(parents=True, exist_ok=True)
    for name, text in pages().items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write_pages(Path(sys.argv[1]))
