"""Applies safe fixes to the bytes of files. Importing this loads the analyzers."""

from collections.abc import Sequence
from pathlib import PurePath

from burnish.errors import BurnishError
from burnish.project.content import Content
from burnish.project.ipynb import with_code
from burnish.project.notebook import join_cells
from burnish.project.sources import parse_source, recoded
from burnish.quality import score
from burnish.quality.fixes.applying import apply_edits, safe_edits
from burnish.quality.linter.fixing import MAX_ROUNDS, fix_source
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options


def fix(contents: Sequence[Content]) -> list[bytes | BurnishError]:
    """Each file with its safe fixes made, in its own encoding."""
    return [_fixed(content) for content in contents]


def _fixed(content: Content) -> bytes | BurnishError:
    terms = (content.name, content.options, content.unused)
    try:
        source = parse_source(content.data, PurePath(content.name))
        if source.joined:
            codes = fix_cells([cell.code for cell in source.cells], *terms)
            return recoded(content.data, with_code(source.text, source.cells, codes))
        return recoded(content.data, fix_source(source.text, *terms))
    except BurnishError as error:
        return error


def fix_cells(codes: list[str], path: str, options: Options, unused: frozenset[str]) -> list[str]:
    """`fix_source` for a notebook: the last form of its cells that could be judged."""
    sound = codes
    for _ in range(MAX_ROUNDS):
        joined = join_cells(codes)
        report = score(joined.source, path, options)
        if report.error:
            break
        sound = codes
        by_cell: list[list[Finding]] = [[] for _ in codes or [""]]
        for cell, finding in map(joined.in_cell, report.findings):
            by_cell[cell].append(finding)
        edits = [safe_edits(findings, unused) for findings in by_cell]
        if not any(edits):
            break
        codes = [apply_edits(code, own) for code, own in zip(codes, edits, strict=True)]
    return sound
