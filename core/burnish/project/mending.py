"""Applies safe fixes to the bytes of files. Importing this loads the analyzers."""

from collections.abc import Sequence
from pathlib import PurePath

from burnish.errors import BurnishError
from burnish.project.content import Content
from burnish.project.ipynb import with_code
from burnish.project.notebook import join_cells
from burnish.project.sources import parse_source
from burnish.quality import score
from burnish.quality.finding import Finding
from burnish.quality.fixes import apply_edits, fix_source, safe_edits

# One fix can uncover another, as removing a variable leaves an import unused.
_MOST_ROUNDS = 10


def mend(contents: Sequence[Content]) -> list[bytes | BurnishError]:
    """Each file with its safe fixes made, in its own encoding."""
    return [_mended(content) for content in contents]


def _mended(content: Content) -> bytes | BurnishError:
    try:
        source = parse_source(content.data, PurePath(content.name))
    except BurnishError as error:
        return error
    if source.joined:
        codes = _mended_cells([cell.code for cell in source.cells], content)
        text = with_code(source.text, source.cells, codes)
    else:
        text = fix_source(source.text, content.name, content.options)
    try:
        return text.encode(source.encoding)
    except UnicodeError:
        return BurnishError(f"the fix cannot be written in {source.encoding}. Save it as UTF-8.")


def _mended_cells(codes: list[str], content: Content) -> list[str]:
    """The last form of the cells that could be judged."""
    sound = codes
    for _ in range(_MOST_ROUNDS):
        joined = join_cells(codes)
        report = score(joined.source, content.name, content.options)
        if report.error:
            break
        sound = codes
        by_cell: list[list[Finding]] = [[] for _ in codes or [""]]
        for cell, finding in map(joined.in_cell, report.findings):
            by_cell[cell].append(finding)
        edits = [safe_edits(findings) for findings in by_cell]
        if not any(edits):
            break
        codes = [apply_edits(code, own) for code, own in zip(codes, edits, strict=True)]
    return sound
