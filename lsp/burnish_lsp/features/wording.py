"""The phrases that diagnostics, lenses, hovers and messages share."""

from collections import Counter
from collections.abc import Sequence

from burnish.quality.model.finding import Finding, worst_first
from burnish.quality.rules.catalogue import find_rule

LAST_JUDGED = "as last judged"


def cwe_url(cwe: int) -> str:
    """The page of a weakness in the CWE list."""
    return f"https://cwe.mitre.org/data/definitions/{cwe}.html"


def not_judged(error: str) -> str:
    """Why a module has no score."""
    return f"Not judged: {error}"


def since_commit(change: int) -> str:
    """As `+5 since the last commit`."""
    return f"{change:+} since the last commit"


def what(finding: Finding) -> str:
    """The rule's own name for a weakness. Unlike a finding's message, it has no user's text."""
    rule = find_rule(finding.rule)
    return rule.what if rule else finding.rule


def tally(findings: Sequence[Finding]) -> list[tuple[str, int]]:
    """Each kind of weakness with its severity, worst first, and how often it comes."""
    kinds = Counter(f"{what(finding)} ({finding.severity})" for finding in worst_first(findings))
    return list(kinds.items())
