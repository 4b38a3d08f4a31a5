"""`--since`: the files that a change touched, and the findings that it added to them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project import git
from burnish.project.discovery import SUFFIXES, is_ignored
from burnish.project.paths import absolute, is_present
from burnish.project.scored import Scored, cell_of
from burnish.project.scoring import Effort, ScoringJob, jobs_for, score_jobs
from burnish.project.sources import parse_source
from burnish.prompt.context import with_lf
from burnish.quality.model.finding import Finding

# How alike a line must stay for its finding to count as the one that was there.
_SAME_LINE = 0.7
_COMPARED_CHARACTERS = 160

# A finding's rule and severity, and its code.
_Identity = tuple[tuple[str, str], str]


@dataclass(frozen=True)
class Touched:
    """A file now and before; None where it is deleted or new. `named`: it is to be reported."""

    now: ScoringJob | None
    before: ScoringJob | None
    named: bool


@dataclass(frozen=True)
class _Spot:
    """A finding, the row of the file's code that it is on, and the code that it starts with."""

    finding: Finding
    row: int
    code: str

    @property
    def kind(self) -> tuple[str, str]:
        return self.finding.rule, self.finding.severity


def touched_files(paths: Sequence[Path], jobs: Sequence[ScoringJob], ref: str) -> list[Touched]:
    """The jobs that differ from `ref`, and the other files that code may have moved from."""
    named = {_real(job.path): job for job in jobs}
    folders = {path if path.is_dir() else path.parent for path in paths if is_present(path)}
    tops = sorted({git.repository_of(folder) for folder in folders})
    touched = [file for top in tops for file in _touched_in(top, ref, named)]
    missing = [job for job in named.values() if not os.access(job.path, os.R_OK)]
    return touched + [Touched(job, None, named=True) for job in missing]


def _touched_in(top: Path, ref: str, named: dict[Path, ScoringJob]) -> Iterator[Touched]:
    """Takes the jobs that it finds out of `named`."""
    commit = git.fork_point(top, ref)
    for change in git.changes_since(top, commit):
        path = top / (change.now or change.before or "")
        job = named.pop(path, None) if change.now else None
        is_named = job is not None
        if job is None and change.before:
            job = _bystander(path)
        if job is None:
            continue
        before = None
        if change.before:
            before = replace(job, read=partial(git.bytes_at, top, commit, change.before))
        yield Touched(job if change.now else None, before, is_named)


def _bystander(path: Path) -> ScoringJob | None:
    """The job for a changed file that was not named, if code may have moved from it."""
    return jobs_for([path])[0] if path.suffix in SUFFIXES and not is_ignored(path) else None


def score_change(touched: Sequence[Touched], effort: Effort) -> list[Scored]:
    """The named files, with their whole figures and only the findings that are new.

    A finding is not new if its line was kept or lightly edited, or if the same code had it in a
    place, in any file, where it is now gone.
    """
    jobs = [job for file in touched for job in (file.now, file.before) if job]
    results = iter(score_jobs(jobs, effort))
    gone: Counter[_Identity] = Counter()
    candidates = []
    for file in touched:
        now, before = (next(results) if job else None for job in (file.now, file.before))
        appeared, vanished = _compare(_spots(file.now, now), _spots(file.before, before))
        gone.update((spot.kind, spot.code) for spot in vanished)
        if now and file.named:
            candidates.append((now, appeared))
    reported = [_without_moved(scored, appeared, gone) for scored, appeared in candidates]
    return sorted(reported, key=lambda scored: scored.report.path)


def _without_moved(scored: Scored, appeared: list[_Spot], gone: Counter[_Identity]) -> Scored:
    added = [spot.finding for spot in appeared if not _take(gone, (spot.kind, spot.code))]
    return replace(scored, report=replace(scored.report, findings=added))


def _real(path: Path) -> Path:
    """The path as git spells it: through linked folders, but not through a linked file."""
    return Path(os.path.realpath(absolute(path).parent), path.name)


def _take(counts: Counter[_Identity], key: _Identity) -> bool:
    counts[key] -= 1
    return counts[key] >= 0


def _spots(job: ScoringJob | None, scored: Scored | None) -> tuple[list[str], list[_Spot]]:
    """A file's rows of code without their spacing, and its findings."""
    if job is None or scored is None or not scored.report.findings:
        return [], []
    try:
        source = parse_source(job.read(), job.path)
    except BurnishError:
        return [], [_Spot(finding, -1, "") for finding in scored.report.findings]
    rows: list[str] = []
    starts: dict[int | None, int] = {}
    codes: dict[int | None, str] = {cell.number: cell.code for cell in source.cells}
    for cell, code in (codes or {None: source.text}).items():
        starts[cell] = len(rows)
        rows += with_lf(code).split("\n")
    spots = []
    for finding in scored.report.findings:
        row = min(starts.get(cell_of(finding), 0) + finding.line, len(rows)) - 1
        end = finding.end_column - 1 if finding.end_line == finding.line else None
        spots.append(_Spot(finding, row, _squeezed(rows[row][finding.column - 1 : end])))
    return list(map(_squeezed, rows)), spots


def _squeezed(code: str) -> str:
    return "".join(code.split()).replace("'", '"')


def _compare(
    now: tuple[list[str], list[_Spot]], before: tuple[list[str], list[_Spot]]
) -> tuple[list[_Spot], list[_Spot]]:
    """The findings that have no counterpart at the same place: those now, and those before."""
    (rows, appeared), (old_rows, vanished) = now, before
    edited: dict[int, range] = {}
    kept: dict[int, range] = {}
    for tag, old, old_end, new, new_end in SequenceMatcher(None, old_rows, rows).get_opcodes():
        for offset, row in enumerate(range(new, new_end)):
            if tag == "equal":
                kept[row] = range(old + offset, old + offset + 1)
            else:
                edited[row] = range(old, old_end)
    for origins, likeness in ((kept, 0.0), (edited, 1.0), (edited, _SAME_LINE)):
        appeared, vanished = _unpaired(appeared, vanished, origins, likeness)
    return appeared, vanished


def _unpaired(
    spots: Iterable[_Spot], old_spots: Iterable[_Spot], origins: dict[int, range], likeness: float
) -> tuple[list[_Spot], list[_Spot]]:
    by_row: dict[int, list[_Spot]] = {}
    for old in old_spots:
        by_row.setdefault(old.row, []).append(old)
    alone = []
    for spot in spots:
        near = (old for row in origins.get(spot.row, ()) for old in by_row.get(row, ()))
        if twin := next((old for old in near if _alike(old, spot, likeness)), None):
            by_row[twin.row].remove(twin)
        else:
            alone.append(spot)
    return alone, [old for left in by_row.values() for old in left]


def _alike(old: _Spot, new: _Spot, likeness: float) -> bool:
    starts = old.code[:_COMPARED_CHARACTERS], new.code[:_COMPARED_CHARACTERS]
    return old.kind == new.kind and SequenceMatcher(None, *starts).ratio() >= likeness
