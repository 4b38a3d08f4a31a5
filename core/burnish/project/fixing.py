"""Makes checked edits in the bytes of files. Importing this loads the analyzers."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from burnish.errors import BurnishError
from burnish.index.packing import PackedIndex
from burnish.index.project import IndexView
from burnish.project.content import Content
from burnish.project.edit_context import reader_in
from burnish.project.ipynb import with_code
from burnish.project.notebook import Joined, join_cells
from burnish.project.roots import Project
from burnish.project.ruff_style import style_for
from burnish.project.sources import SourceFile, parse_source, recoded
from burnish.quality.edits.proposal import Proposal
from burnish.quality.edits.rounds import one_round
from burnish.quality.edits.subject import EditContext, Subject
from burnish.quality.fixes.applying import apply_edits, compatible_edits
from burnish.quality.model.finding import Fix

# One fix can uncover the next, as when the last use of an import goes.
MAX_ROUNDS = 10
_Indexes = Mapping[Project, PackedIndex]


class TrialEdit(NamedTuple):
    """An edit for the user's tests to judge. `mark` knows it again after other lines have moved."""

    fix: Fix
    line: int
    mark: tuple[str, ...]


def fix(contents: Sequence[Content], indexes: _Indexes, unsafe: bool) -> list[bytes | BurnishError]:
    """Each file with its fixes made, in its own encoding."""
    results: list[bytes | BurnishError] = []
    for content in contents:
        try:
            source = parse_source(content.data, PurePath(content.name))
            parts = fix_parts(_subject(content, source, indexes), _cells(source), unsafe=unsafe)
            results.append(_encoded(content.data, source, parts))
        except BurnishError as error:
            results.append(error)
    return results


def fix_parts(
    subject: Subject,
    cells: list[str] | None = None,
    *,
    unsafe: bool = False,
    refactor: bool = True,
) -> list[str]:
    """The text after all its fixes; or a notebook's `cells`, of which `subject` is the join."""
    parts = [subject.text] if cells is None else cells
    joined = None if cells is None else join_cells(cells)
    for _ in range(MAX_ROUNDS):
        chosen = one_round(subject, partial(_is_wanted, subject, joined, unsafe), refactor=refactor)
        if not chosen:
            break
        parts = _applied(parts, joined, (it.fix for it in chosen))
        joined = joined and join_cells(parts)
        subject = subject.edited(joined.source if joined else parts[0])
    return parts


def trial_edits(
    contents: Sequence[Content],
    indexes: _Indexes,
    unsafe: bool,
    refused: frozenset[tuple[str, ...]],
) -> list[list[TrialEdit]]:
    """One round of each file's edits, without those whose marks are `refused`."""

    def of_file(content: Content) -> list[TrialEdit]:
        source = parse_source(content.data, PurePath(content.name))
        subject = _subject(content, source, indexes)
        mark = partial(_mark, content, subject)
        is_wanted = partial(_is_wanted, subject, source.joined, unsafe)
        chosen = one_round(subject, lambda it: is_wanted(it) and mark(it) not in refused)
        return [TrialEdit(it.fix, _line_of(it), mark(it)) for it in chosen]

    return list(map(of_file, contents))


def with_fixes(data: bytes, path: PurePath, fixes: Iterable[Fix]) -> bytes:
    """A file's bytes after some fixes of one round. Raises BurnishError."""
    source = parse_source(data, path)
    return _encoded(data, source, _applied(_cells(source) or [source.text], source.joined, fixes))


def _subject(content: Content, source: SourceFile, indexes: _Indexes) -> Subject:
    if content.place is None:
        return Subject(source.code, EditContext(content.name, content.options))
    project, name = content.place
    style, read = style_for(project.root / name), reader_in(project.root, {})
    context = EditContext(content.name, content.options, style, read, content.unused.intersection)
    return Subject(source.code, context, IndexView(indexes[project].index, name))


def _is_wanted(subject: Subject, joined: Joined | None, unsafe: bool, proposal: Proposal) -> bool:
    fits = joined is None or joined.in_cells(proposal.fix.edits) is not None
    return fits and (unsafe or subject.is_safe(proposal.fix))


def _line_of(proposal: Proposal) -> int:
    return (proposal.finding or proposal.function or proposal.fix.edits[0]).line


def _mark(content: Content, subject: Subject, proposal: Proposal) -> tuple[str, ...]:
    line = _line_of(proposal)
    around = (it.name for it in subject.report.functions if it.line <= line <= it.end_line)
    text = subject.module.source.lines[line - 1].strip() if subject.module else ""
    return str(content.place), proposal.kind, text, *around


def _cells(source: SourceFile) -> list[str] | None:
    return [cell.code for cell in source.cells] if source.joined else None


def _applied(parts: list[str], joined: Joined | None, fixes: Iterable[Fix]) -> list[str]:
    edits = compatible_edits(fixes)
    by_part = (joined.in_cells(edits) or {}) if joined else {0: edits}
    return [apply_edits(text, by_part.get(index, ())) for index, text in enumerate(parts)]


def _encoded(data: bytes, source: SourceFile, parts: list[str]) -> bytes:
    return recoded(data, with_code(source.text, source.cells, parts) if source.joined else parts[0])
