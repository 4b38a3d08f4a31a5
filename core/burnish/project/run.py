"""One run of `burnish score`, from what was asked to what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from burnish.project.discovery import python_files
from burnish.project.scored import Scored
from burnish.project.scoring import Effort, ScoringJob, jobs_for, score_jobs
from burnish.project.settings import hidden_table


@dataclass(frozen=True)
class ScoringRequest:
    """`piped` is standard input, with the path that it goes by."""

    paths: Sequence[Path]
    piped: tuple[Path, bytes] | None = None
    since: str | None = None
    fail_under: float | None = None
    fix: bool = False
    force_exclude: bool = False


@dataclass(frozen=True)
class ScoringResult:
    """`fixed` has None for a file that was rewritten, and the cause for one that could not be.

    `too_low` has the files under their threshold, each with that threshold.
    """

    results: list[Scored]
    too_low: list[tuple[Scored, float]]
    fixed: dict[Path, str | None] = field(default_factory=dict)
    warnings: Sequence[str] = ()

    @property
    def exit_status(self) -> int:
        """A file that was not judged outweighs a low score: the run is incomplete."""
        if any(scored.report.error for scored in self.results) or any(self.fixed.values()):
            return 2
        return 1 if self.too_low else 0


def run(request: ScoringRequest, effort: Effort) -> ScoringResult:
    """Find the files, fix them if asked, and score them."""
    jobs = jobs_for(python_files(request.paths, force_exclude=request.force_exclude))
    if request.piped:
        path, data = request.piped
        jobs.append(replace(jobs_for([path])[0], read=lambda: data))
    results = _score(request, jobs, effort)
    by_path = {job.path: job for job in jobs}
    fixed: dict[Path, str | None] = {}
    if request.fix:
        from burnish.project.rewriting import fix_files

        scored_jobs = [by_path[scored.path] for scored in results]
        fixed = dict(fix_files(request.paths, scored_jobs, results, effort))
        if fixed:
            results = _score(request, jobs, effort)
    too_low = []
    for scored in results:
        lowest = request.fail_under
        if lowest is None:
            lowest = by_path[scored.path].settings.fail_under or 0
        # Under --since, a weak file that the change added nothing to lists no findings.
        if (
            scored.report.findings
            and not scored.report.error
            and (scored.report.score or 0) < lowest
        ):
            too_low.append((scored, lowest))
    used = {job.settings.file: job.settings for job in jobs}.values()
    warnings = [
        f"{settings.file}: `{line}` in `exclude` matches nothing. Write it as in .gitignore."
        for settings in used
        for line in settings.exclude.malformed
    ]
    warnings += [
        f"[tool.burnish] in {hidden} is not read, as {settings.file} is. Keep one of them."
        for settings in used
        if (hidden := hidden_table(settings))
    ]
    return ScoringResult(results, too_low, fixed, warnings)


def _score(request: ScoringRequest, jobs: Sequence[ScoringJob], effort: Effort) -> list[Scored]:
    if request.since is None:
        return score_jobs(jobs, effort)
    from burnish.project.since import score_change, touched_files

    return score_change(touched_files(request.paths, jobs, request.since), effort)
