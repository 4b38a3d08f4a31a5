"""`--since`: a project before and after a change, each side scored as a whole."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

from burnish.project import git
from burnish.project.batches import Effort
from burnish.project.change import ChangeReport, FileChange
from burnish.project.change_scope import ChangeScope, scopes_of
from burnish.project.matching import compare
from burnish.project.paths import is_present
from burnish.project.revision import Revision, blob_readers, disk_readers
from burnish.project.scored import Scored
from burnish.project.scoring import jobs_for, score_jobs
from burnish.project.settings_change import edited_settings
from burnish.project.span import Since, Span, span_of
from burnish.project.spots import Side
from burnish.project.warm import Warm, collecting_seldom


@collecting_seldom()
def score_change(
    paths: Sequence[Path], files: Sequence[Path], since: Since, effort: Effort
) -> ChangeReport:
    """`files` are those that were found under `paths`. They may lie in several repositories."""
    effort = replace(effort, warm=effort.warm or Warm())
    readable = [file for file in files if os.access(file, os.R_OK)]
    report = ChangeReport(since.ref, _unread(set(files) - set(readable), effort), [], [], [])
    for scope in scopes_of(paths, readable, since):
        part = _in_repository(scope, since, effort)
        report = ChangeReport(
            part.base,
            sorted(report.files + part.files, key=lambda file: file.path),
            report.before + part.before,
            report.after + part.after,
            report.settings + part.settings,
        )
    return report


def _unread(files: set[Path], effort: Effort) -> list[FileChange]:
    """Each with the cause as its error."""
    results = score_jobs(jobs_for(sorted(files)), effort, among={}) if files else []
    return [FileChange(None, scored) for scored in results]


def _in_repository(scope: ChangeScope, since: Since, effort: Effort) -> ChangeReport:
    """A merge answers only for what neither of its parents had."""
    span = span_of(scope.top, since, set(scope.named))
    head, untracked = _head(scope, span)
    first, *others = (
        _against(
            scope, head, base, git.changes_between(scope.top, base, span.head) + untracked, effort
        )
        for base in span.bases
    )
    for other in others:
        same = {file.path: file for file in other.files}
        first = replace(first, files=[_in_both(it, same.get(it.path)) for it in first.files])
    return first


def _in_both(file: FileChange, other: FileChange | None) -> FileChange:
    charged, suppressions = (other.charged, other.suppressions) if other else ([], [])
    return replace(
        file,
        added=[it for it in file.added if it in charged],
        worsened={new: old for new, old in file.worsened.items() if new in charged},
        suppressions=[it for it in file.suppressions if it in suppressions],
    )


def _head(scope: ChangeScope, span: Span) -> tuple[Revision, list[git.ChangedFile]]:
    """The files after the change, and those of them that git does not track."""
    top = scope.top
    blobs = git.blobs_of(top, span.head or git.STAGED)
    tracked = {name: it for name, it in blobs.items() if scope.is_found(name) or scope.has(name)}
    if span.head:
        return Revision(top, blob_readers(top, tracked)), []
    # An untracked file is no part of a commit.
    loose = git.untracked_files(top)
    untracked = [name for name in loose if name in scope.named or not scope.by_pre_commit]
    names = (*tracked, *filter(scope.is_found, untracked), *scope.named)
    present = (name for name in names if is_present(top / name))
    return Revision(top, disk_readers(top, present)), list(map(git.ChangedFile, untracked))


def _against(
    scope: ChangeScope, head: Revision, base: str, changes: list[git.ChangedFile], effort: Effort
) -> ChangeReport:
    """Changed files that were not named are scored too, as code may have moved from them."""
    code = list(_of_code(scope, head, changes))
    old = _undone(head, code)
    # In this order, as the cache keeps one result for a text, and the next change starts from here.
    before = _scored(scope, old, {it.before for it in code}, effort)
    after = _scored(scope, head, {it.now for it in code}, effort)
    affected = _affected(before, after, code)
    sides = [(_side(it.before, before, old), _side(it.now, after, head)) for it in code + affected]
    is_reported = [scope.has(it.now or it.before or "") for it in code] + [True] * len(affected)
    return ChangeReport(
        base,
        list(compress(compare(sides), is_reported)),
        _counted(scope, before),
        _counted(scope, after),
        list(map(scope.spelled, edited_settings(scope.top, changes))),
    )


def _of_code(
    scope: ChangeScope, head: Revision, changes: list[git.ChangedFile]
) -> Iterator[git.ChangedFile]:
    """Code that comes out of an excluded folder is new to the project."""
    for change in changes:
        was_code = change.before and (scope.is_found(change.before) or change.before in scope.named)
        now = change.now if change.now in head.files else None
        if now or was_code:
            yield git.ChangedFile(now, change.before if was_code else None, change.blob)


def _undone(head: Revision, code: list[git.ChangedFile]) -> Revision:
    edited = {change.now for change in code}
    kept = {name: read for name, read in head.files.items() if name not in edited}
    earlier = blob_readers(head.top, {it.before: it.blob for it in code if it.before})
    return Revision(head.top, kept | earlier)


def _affected(
    before: dict[str, Scored], after: dict[str, Scored], code: list[git.ChangedFile]
) -> list[git.ChangedFile]:
    """The files that were not edited, and yet have other findings."""
    kept = sorted(after.keys() - {change.now for change in code})
    return [git.ChangedFile(it, it) for it in kept if _differs(before[it], after[it])]


def _counted(scope: ChangeScope, results: dict[str, Scored]) -> list[Scored]:
    return [scored for name, scored in results.items() if scope.counts(name)]


def _scored(
    scope: ChangeScope, revision: Revision, changed: set[str | None], effort: Effort
) -> dict[str, Scored]:
    names = (name for name in revision.files if name in changed or scope.counts(name))
    return {
        name: replace(scored, report=replace(scored.report, path=scope.spelled(name)))
        for name, scored in revision.score(names, effort).items()
    }


def _differs(before: Scored, after: Scored) -> bool:
    """The steps of a flow move with edits to other files."""
    old, new = ([(f.rule, f.line, f.weight) for f in it.report.findings] for it in (before, after))
    return old != new


def _side(name: str | None, results: dict[str, Scored], revision: Revision) -> Side | None:
    return Side(results[name], revision.files[name]) if name else None
