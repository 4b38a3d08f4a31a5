"""The figures of a whole project."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from burnish.project.scored import Scored
from burnish.quality.model.finding import DIMENSIONS, WEIGHTS, Dimension, Severity


@dataclass(frozen=True)
class Summary:
    """Scores are means over the files, weighted by lines. Severities: the worst first.

    A file that was not judged counts as 0, so that breaking a weak file is no gain. The scores,
    `judged` and `lines` are those of the product's code, unless there are only tests.
    """

    score: int | None
    dimensions: dict[Dimension, int]
    severities: dict[Severity, int]
    judged: int
    unjudged: int
    lines: int
    tests: "Summary | None" = None


def summarize(results: Sequence[Scored]) -> Summary:
    """The figures of a project, or of any part of it. Clean tests cannot lift them."""
    whole = _figures(results)
    tests = [scored for scored in results if scored.is_test]
    if not tests or len(tests) == len(results):
        return whole
    product = _figures([scored for scored in results if not scored.is_test])
    return replace(
        product, severities=whole.severities, unjudged=whole.unjudged, tests=_figures(tests)
    )


def _figures(results: Sequence[Scored]) -> Summary:
    judged = [scored for scored in results if scored.report.score is not None]
    lines = sum(scored.lines for scored in judged)
    weight = sum(scored.lines for scored in results)

    def mean(dimension: Dimension | None) -> int:
        total = sum(scored.lines * _score(scored, dimension) for scored in judged)
        # 100 is kept for code with no finding.
        return min(round(total / weight), 99) if total < 100 * weight else 100

    found = Counter(finding.severity for scored in results for finding in scored.report.findings)
    return Summary(
        score=mean(None) if judged else None,
        dimensions={dimension: mean(dimension) for dimension in DIMENSIONS if judged},
        severities={level: found[level] for level in reversed(WEIGHTS) if level in found},
        judged=len(judged),
        unjudged=len(results) - len(judged),
        lines=lines,
    )


def _score(scored: Scored, dimension: Dimension | None) -> int:
    report = scored.report
    return report.dimensions[dimension] if dimension and report.dimensions else report.score or 0
