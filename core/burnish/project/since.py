"""`--since`: a project before and after a change, each side scored as a whole."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from burnish.project import git
from burnish.project.batches import Effort
from burnish.project.change import ChangeReport, FileChange
from burnish.project.discovery import would_be_found
from burnish.project.matching import compare
from burnish.project.paths import absolute, is_present, is_regular_file
from burnish.project.revision import Revision, blob_readers, disk_readers
from burnish.project.scored import Scored
from burnish.project.scoring import jobs_for, score_jobs
from burnish.project.settings_change import edited_settings
from burnish.project.span import Since, Span, span_of
from burnish.project.spots import Side
from burnish.project.warm import Warm, collecting_seldom


@dataclass(frozen=True)
class _Scope:
    """What was asked of one repository. Names are paths from its top; a folder's ends in `/`.

    `named` has the files that were found on disk, each spelled as the user would.
    """

    top: Path
    named: dict[str, Path]
    folders: tuple[str, ...]
    is_found: Callable[[str], bool]
    by_pre_commit: bool

    def has(self, name: str) -> bool:
        """Whether a change to this file is to be reported."""
        return name in self.named or (name.startswith(self.folders) and self.is_found(name))

    def counts(self, name: str) -> bool:
        """pre-commit names only changed files, whose change can add a finding to any other."""
        return self.has(name) or (self.by_pre_commit and self.is_found(name))

    def spelled(self, name: str) -> str:
        if name in self.named:
            return self.named[name].as_posix()
        file, here = self.top / name, Path.cwd()
        return (Path(os.path.relpath(file)) if here.is_relative_to(self.top) else file).as_posix()


@collecting_seldom()
def score_change(
    paths: Sequence[Path], files: Sequence[Path], since: Since, effort: Effort
) -> ChangeReport:
    """`files` are those that were found under `paths`. They may lie in several repositories."""
    effort = replace(effort, warm=effort.warm or Warm())
    files = [file for file in files if _is_within(since, file)]
    missing = [file for file in files if not os.access(file, os.R_OK)]
    real = {_real(file): file for file in files if file not in missing}
    parts = [_in_repository(scope, since, effort) for scope in _scopes(paths, real, since)]
    failed = score_jobs(jobs_for(missing), effort, {}) if missing else []
    unread = [FileChange(None, scored) for scored in failed]
    return ChangeReport(
        parts[0].base if parts else since.ref,
        sorted([*(file for it in parts for file in it.files), *unread], key=lambda it: it.path),
        [scored for it in parts for scored in it.before],
        [scored for it in parts for scored in it.after],
        [name for it in parts for name in it.settings],
    )


def _real(path: Path) -> Path:
    """The path as git spells it: through linked folders, but not through a linked file."""
    return Path(os.path.realpath(absolute(path).parent), path.name)


def _scopes(paths: Sequence[Path], files: dict[Path, Path], since: Since) -> Iterable[_Scope]:
    folders = {path.resolve() for path in paths if path.is_dir()}
    around = {_real(path).parent for path in paths if is_regular_file(path)}
    marked = {
        next((it for it in (folder, *folder.parents) if is_present(it / ".git")), folder)
        for folder in folders | around
    }
    for top in sorted({git.repository_of(folder, "--since") for folder in marked}):
        named = {_name(top, real): it for real, it in files.items() if real.is_relative_to(top)}
        ways = (f"{_name(top, it)}/".removeprefix("./") for it in folders if it.is_relative_to(top))
        yield _Scope(top, named, tuple(ways), _finder(top, since), since.by_pre_commit)


def _finder(top: Path, since: Since) -> Callable[[str], bool]:
    is_found = would_be_found(top)
    return lambda name: is_found(name) and _is_within(since, top / name)


def _is_within(since: Since, file: Path) -> bool:
    return since.within is None or Path(os.path.realpath(file)).is_relative_to(since.within)


def _name(top: Path, path: Path) -> str:
    return path.relative_to(top).as_posix()


def _in_repository(scope: _Scope, since: Since, effort: Effort) -> ChangeReport:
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


def _head(scope: _Scope, span: Span) -> tuple[Revision, list[git.ChangedFile]]:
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
    scope: _Scope, head: Revision, base: str, changes: list[git.ChangedFile], effort: Effort
) -> ChangeReport:
    """Changed files that were not named are scored too, as code may have moved from them."""
    code = [
        it for it in (_as_code(scope, head, change) for change in changes) if it.now or it.before
    ]
    edited = {it.now for it in code}
    kept = {name: read for name, read in head.files.items() if name not in edited}
    earlier = blob_readers(scope.top, {it.before: it.blob for it in code if it.before})
    old = Revision(scope.top, kept | earlier)
    # In this order, as the cache keeps one result for a text, and the next change starts from here.
    before = _scored(scope, old, set(earlier), effort)
    after = _scored(scope, head, edited, effort)
    affected = [
        git.ChangedFile(name, name)
        for name, scored in after.items()
        if name in kept and _differs(before[name], scored)
    ]
    sides = [(_side(it.before, before, old), _side(it.now, after, head)) for it in code + affected]
    is_reported = [scope.has(it.now or it.before or "") for it in code] + [True] * len(affected)
    return ChangeReport(
        base,
        [file for file, wanted in zip(compare(sides), is_reported, strict=True) if wanted],
        [scored for name, scored in before.items() if scope.counts(name)],
        [scored for name, scored in after.items() if scope.counts(name)],
        [scope.spelled(name) for name in edited_settings(scope.top, changes)],
    )


def _as_code(scope: _Scope, head: Revision, change: git.ChangedFile) -> git.ChangedFile:
    """Code that comes out of an excluded folder is new to the project."""
    was_code = change.before and (scope.is_found(change.before) or change.before in scope.named)
    now = change.now if change.now in head.files else None
    return git.ChangedFile(now, change.before if was_code else None, change.blob)


def _scored(
    scope: _Scope, revision: Revision, changed: set[str] | set[str | None], effort: Effort
) -> dict[str, Scored]:
    names = (name for name in revision.files if name in changed or scope.counts(name))
    return {
        name: replace(scored, report=replace(scored.report, path=scope.spelled(name)))
        for name, scored in revision.score(names, effort).items()
    }


def _differs(before: Scored, after: Scored) -> bool:
    """Of a file that was not edited. The steps of a flow move with edits to other files."""
    old, new = ([(f.rule, f.line, f.weight) for f in it.report.findings] for it in (before, after))
    return old != new


def _side(name: str | None, results: dict[str, Scored], revision: Revision) -> Side | None:
    return Side(results[name], revision.files[name]) if name else None
