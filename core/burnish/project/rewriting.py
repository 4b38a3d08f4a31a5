"""`--fix`: rewrites the files that have fixes, and no file outside the folders named."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.project.batches import Effort
from burnish.project.paths import absolute, is_directory
from burnish.project.references import References, root_for
from burnish.project.scored import Scored
from burnish.project.scoring import ScoringJob, packed_indexes, run_batches
from burnish.project.trial import write_code
from burnish.quality.model.finding import names_at_stake
from burnish.wording import counted

_BYTES_A_LINE = 40


@dataclass
class FixedFiles:
    """`changed` has files' bytes before and after, and `failed` why others were not fixed."""

    changed: dict[Path, tuple[bytes, bytes]] = field(default_factory=dict)
    failed: dict[Path, str] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)


class FileFixer:
    """`jobs` are all those of a run, and `results` those of the files to fix."""

    def __init__(
        self,
        named: Sequence[Path],
        jobs: Sequence[ScoringJob],
        results: Iterable[Scored],
        effort: Effort,
    ) -> None:
        self._folders = [absolute(path) for path in named if is_directory(path)]
        self._jobs, self._effort = list(jobs), effort
        self._sizes: dict[int, int] = {}
        references = cache(References)
        weak = {it.path: it for it in results if it.report.findings and not it.report.error}
        for index, job in enumerate(jobs):
            if scored := weak.get(job.path):
                project = references(root_for(job.path, [*self._folders, Path.cwd()]))
                unused = project.unused(job.path, names_at_stake(scored.report.findings))
                self._jobs[index] = replace(job, unused=unused)
                self._sizes[index] = scored.lines * _BYTES_A_LINE

    def fixed(self, *, unsafe: bool) -> FixedFiles:
        """The files with all their fixes. Nothing is written."""
        result = FixedFiles()
        for path, before, after in self._each("fix", self._jobs, result, unsafe):
            if after != before:
                result.changed[path] = before, after
        return result

    def verified(self, command: str, *, unsafe: bool) -> FixedFiles:
        """The files with the fixes that leave a command passing. They end as they began."""
        from burnish.project.verifying import Marks, Verifier

        result, verifier = FixedFiles(), Verifier(command)

        def next_round(known: Mapping[Path, bytes], refused: Marks) -> Iterator[Any]:
            jobs = [
                replace(it, read=partial(bytes, known[it.path])) if it.path in known else it
                for it in self._jobs
            ]
            found = [it for it in self._each("trial_edits", jobs, result, unsafe, refused) if it[2]]
            names: dict[object, Path] = {}
            for path, data, edits in sorted(found):
                if cause := _obstacle(path, _bounds(path, self._folders)):
                    result.failed[path] = cause
                # Two names of one file would undo each other's edits.
                elif names.setdefault((path.stat().st_dev, path.stat().st_ino), path) == path:
                    yield path, data, edits
            going = {path for path, *_ in found} - result.failed.keys()
            self._sizes = {at: it for at, it in self._sizes.items() if jobs[at].path in going}

        verifier.run(next_round)
        result.changed = {it: (verifier.originals[it], new) for it, new in verifier.edited.items()}
        result.remarks = [
            *(
                f"the tests fail with an edit of {at}, near line {it.line}: {it.fix.title}"
                for at, it in verifier.refused
            ),
            f"kept {counted(verifier.kept, 'edit')} and took back {len(verifier.refused)}, "
            f"in {counted(verifier.trial.runs, 'run')} of the tests.",
        ]
        return result

    def write(self, files: FixedFiles) -> None:
        """A file that cannot be written moves to `failed`."""
        for path, (before, after) in list(files.changed.items()):
            if cause := _rewrite(path, _bounds(path, self._folders), before, after):
                files.failed[path] = cause
                del files.changed[path]

    def _each(
        self, function: str, jobs: Sequence[ScoringJob], result: FixedFiles, *shared: object
    ) -> Iterator[tuple[Path, bytes, Any]]:
        indexes = packed_indexes(jobs, self._effort) if self._sizes else {}
        name = f"burnish.project.fixing:{function}"
        for batch in run_batches(name, jobs, self._sizes, self._effort, indexes, *shared):
            for index, content, answer in batch:
                if content is None or isinstance(answer, BurnishError):
                    result.failed[jobs[index].path] = str(answer)
                else:
                    yield jobs[index].path, content.data, answer


def _bounds(path: Path, folders: Sequence[Path]) -> list[Path]:
    """The named folders or, for a file that was itself named, its project."""
    is_found = any(folder in absolute(path).parents for folder in folders)
    return [folder.resolve() for folder in (folders if is_found else [root_for(path, ())])]


def _obstacle(path: Path, bounds: Sequence[Path]) -> str | None:
    target = path.resolve()
    inside = next((folder for folder in bounds if folder in target.parents), None)
    if inside is None:
        return f"it is a link to {target}, outside {bounds[0]}. Name that file to fix it."
    if not _has_all_names_in(inside, target):
        return f"it has a hard link outside {inside}. Replace it with a copy to fix it."
    if not os.access(target, os.W_OK):
        return "it is read-only. Make it writable and try again."
    return None


def _rewrite(path: Path, bounds: Sequence[Path], before: bytes, after: bytes) -> str | None:
    try:
        if cause := _obstacle(path, bounds):
            return cause
        if path.read_bytes() not in (before, after):
            return "it changed in the meantime. Try again."
        write_code(path.resolve(), after)
    except OSError as error:
        return f"{error.strerror}. Check the disk and the folder's permissions."
    return None


def _has_all_names_in(folder: Path, file: Path) -> bool:
    status = file.stat()
    if status.st_nlink == 1:
        return True
    others = (Path(above, name).lstat() for above, _, names in os.walk(folder) for name in names)
    return sum(os.path.samestat(status, other) for other in others) >= status.st_nlink
