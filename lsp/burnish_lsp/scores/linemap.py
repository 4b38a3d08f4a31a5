"""Which lines of one text live on, unchanged, in another."""

from collections.abc import Sequence
from dataclasses import replace

from burnish.quality.model.finding import Finding


def surviving_lines(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """The new number of each unchanged line, by its old one, from 1. Line ends do not count."""
    from rapidfuzz.distance import Indel

    blocks = Indel.editops(_bare(old), _bare(new)).as_matching_blocks()
    return {a + step: b + step for a, b, size in blocks for step in range(1, size + 1)}


def moved(finding: Finding, survivors: dict[int, int]) -> Finding | None:
    """A finding at its new place, or None if its first line changed. Its fix no longer fits."""
    line = survivors.get(finding.line)
    if line is None:
        return None
    end_line = survivors.get(finding.end_line, line + finding.end_line - finding.line)
    return replace(finding, line=line, end_line=end_line, fix=None)


def _bare(lines: Sequence[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]
