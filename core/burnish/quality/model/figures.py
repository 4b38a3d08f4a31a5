"""From findings to the penalty, the reward and the scores that people see."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from burnish.quality.model.finding import DIMENSIONS, Dimension, Finding
from burnish.quality.model.report import FunctionScore, Report

_TOP_LEVEL = -1
_PENALTY_THAT_HALVES = 10
_NEXT_WORST_SHARE = 1 / 3


def penalty(findings: Iterable[Finding]) -> float:
    """The sum of the findings' weights."""
    return sum((finding.weight for finding in findings), 0.0)


def reward(weight: float) -> float:
    """1 for no penalty, falling toward 0."""
    return 1 / (1 + weight)


def combined_score(penalties: Iterable[float]) -> int:
    """0 to 100, from the penalties of the parts of a file.

    The worst part counts in full, the next a third, the next a ninth, and so on. So clean code
    changes nothing, no finding raises the score, and any number of parts weigh at most half as
    much again as the worst alone.
    """
    ranked = enumerate(sorted(penalties, reverse=True))
    weight = sum(part * _NEXT_WORST_SHARE**rank for rank, part in ranked)
    return round(100 / (1 + weight / _PENALTY_THAT_HALVES))


def judged_report(path: str, functions: Sequence[FunctionScore], findings: list[Finding]) -> Report:
    """The report of a file with these findings. The functions are given their scores here.

    A finding belongs to the innermost function that holds it; top-level code is one more part.
    """
    starts = [function.first_line for function in functions]
    parts: defaultdict[int, list[Finding]] = defaultdict(list)
    for finding in findings:
        index = bisect_right(starts, finding.line) - 1
        while index > _TOP_LEVEL and functions[index].end_line < finding.line:
            index -= 1
        parts[index].append(finding)
    scored = []
    for index, function in enumerate(functions):
        score = combined_score([penalty(parts[index])]) if index in parts else 100
        scored.append(function if function.score == score else replace(function, score=score))
    return Report(
        path,
        score=combined_score(map(penalty, parts.values())),
        penalty=penalty(findings),
        reward=reward(penalty(findings)),
        dimensions={name: _dimension_score(name, parts.values()) for name in DIMENSIONS},
        functions=scored,
        findings=findings,
    )


def _dimension_score(dimension: Dimension, parts: Iterable[list[Finding]]) -> int:
    return combined_score(penalty(it for it in part if it.dimension == dimension) for part in parts)
