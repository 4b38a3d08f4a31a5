"""`--fix`: rewrites the files that have safe fixes, and no file outside the folders named."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.batches import Effort
from burnish.project.paths import absolute, is_directory
from burnish.project.references import References, root_for
from burnish.project.scored import Scored, safe_fixes
from burnish.project.scoring import ScoringJob, run_batches
from burnish.quality.model.finding import names_at_stake
from burnish.system.files import rewrite

_BYTES_A_LINE = 40


def fix_files(
    named: Sequence[Path], jobs: Sequence[ScoringJob], results: Sequence[Scored], effort: Effort
) -> Iterator[tuple[Path, str | None]]:
    """Each file that was rewritten, with None, and each that could not be, with the cause."""
    folders = [absolute(path) for path in named if is_directory(path)]
    for path, before, after in fixed_contents(folders, jobs, results, effort):
        if isinstance(after, BurnishError):
            yield path, str(after)
        else:
            yield path, _rewrite(path, _bounds(path, folders), before, after)


def fixed_contents(
    folders: Sequence[Path], jobs: Sequence[ScoringJob], results: Sequence[Scored], effort: Effort
) -> Iterator[tuple[Path, bytes, bytes | BurnishError]]:
    """Each file that its safe fixes change, before and after. Nothing is written."""
    references = cache(References)
    jobs, sizes = list(jobs), {}
    for index, scored in enumerate(results):
        if safe_fixes(scored):
            path = jobs[index].path
            project = references(root_for(path, [*folders, Path.cwd()]))
            unused = project.unused(path, names_at_stake(scored.report.findings))
            jobs[index] = replace(jobs[index], unused=unused)
            sizes[index] = scored.lines * _BYTES_A_LINE
    for batch in run_batches("burnish.project.fixing:fix", jobs, sizes, effort):
        for index, content, fixed in batch:
            if content is None or fixed != content.data:
                yield jobs[index].path, content.data if content else b"", fixed


def _bounds(path: Path, folders: Sequence[Path]) -> list[Path]:
    """The named folders or, for a file that was itself named, its project."""
    is_found = any(folder in absolute(path).parents for folder in folders)
    return [folder.resolve() for folder in (folders if is_found else [root_for(path, ())])]


def _rewrite(path: Path, bounds: Sequence[Path], before: bytes, after: bytes) -> str | None:
    try:
        target = path.resolve()
        inside = next((folder for folder in bounds if folder in target.parents), None)
        if inside is None:
            return f"it is a link to {target}, outside {bounds[0]}. Name that file to fix it."
        if not _has_all_names_in(inside, target):
            return f"it has a hard link outside {inside}. Replace it with a copy to fix it."
        if not os.access(target, os.W_OK):
            return "it is read-only. Make it writable and try again."
        now = target.read_bytes()
        if now not in (before, after):
            return "it changed in the meantime. Try again."
        rewrite(target, after)
    except OSError as error:
        return f"{error.strerror}. Check the disk and the folder's permissions."
    return None


def _has_all_names_in(folder: Path, file: Path) -> bool:
    status = file.stat()
    if status.st_nlink == 1:
        return True
    others = (Path(above, name).lstat() for above, _, names in os.walk(folder) for name in names)
    return sum(os.path.samestat(status, other) for other in others) >= status.st_nlink
