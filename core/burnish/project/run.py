"""One run of `burnish score`, from what was asked to what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from burnish.project.batches import Effort
from burnish.project.change import ChangeReport
from burnish.project.discovery import SUFFIXES, python_files
from burnish.project.scored import Scored
from burnish.project.scoring import ScoringJob, jobs_for, score_jobs
from burnish.project.settings import settings_for
from burnish.project.settings_warnings import warnings_about
from burnish.project.span import Since
from burnish.quality.model.finding import WEIGHTS, Finding, Severity

if TYPE_CHECKING:
    from burnish.project.rewriting import FixedFiles


@dataclass(frozen=True)
class FixRequest:
    """`verify` is a shell command. With `diff`, no file is left changed."""

    unsafe: bool = False
    verify: str | None = None
    diff: bool = False


@dataclass(frozen=True)
class ScoringRequest:
    """`piped` is standard input, with the path that it goes by."""

    paths: Sequence[Path]
    piped: tuple[Path, bytes] | None = None
    since: Since | None = None
    fail_under: float | None = None
    fail_on: Severity | None = None
    fix: FixRequest | None = None
    force_exclude: bool = False


@dataclass(frozen=True)
class ScoringResult:
    """`too_low` has the files under their threshold, each with that threshold.

    With a `change`, `results` list only the findings that it answers for.
    """

    results: list[Scored]
    change: ChangeReport | None
    too_low: list[tuple[Scored, float]]
    too_grave: list[Finding]
    fixed: "FixedFiles | None" = None
    warnings: Sequence[str] = ()

    @property
    def exit_status(self) -> int:
        """A file that was not judged outweighs a low score: the run is incomplete."""
        if any(scored.report.error for scored in self.results) or (
            self.fixed and self.fixed.failed
        ):
            return 2
        return 1 if self.too_low or self.too_grave else 0


def run(request: ScoringRequest, effort: Effort) -> ScoringResult:
    """Find the files, fix them if asked, and score them."""
    jobs = jobs_for(python_files(request.paths, force_exclude=request.force_exclude), request.paths)
    if request.piped:
        path, data = request.piped
        [job] = jobs_for([path])
        is_named = path.name.endswith(SUFFIXES)
        jobs.append(replace(job, read=lambda: data, project=job.project if is_named else None))
    results, change = _score(request, jobs, effort)
    by_path = {job.path: job for job in jobs}
    fixed = None
    if asked := request.fix:
        from burnish.project.rewriting import FileFixer

        fixer, unsafe = FileFixer(request.paths, jobs, results, effort), asked.unsafe
        fixed = (
            fixer.verified(asked.verify, unsafe=unsafe)
            if asked.verify
            else fixer.fixed(unsafe=unsafe)
        )
        if fixed.changed and not asked.diff:
            fixer.write(fixed)
            results, change = _score(request, jobs, effort)
    used = {job.settings.file: job.settings for job in jobs}.values()
    return ScoringResult(
        results,
        change,
        _too_low(results, by_path, request.fail_under),
        as_grave_as(request.fail_on, results) if request.fail_on else [],
        fixed,
        [warning for settings in used for warning in warnings_about(settings)],
    )


def as_grave_as(severity: Severity, results: Sequence[Scored]) -> list[Finding]:
    """The listed findings of this severity or a worse one."""
    findings = (finding for scored in results for finding in scored.report.findings)
    return [it for it in findings if WEIGHTS[it.severity] >= WEIGHTS[severity]]


def _score(
    request: ScoringRequest, jobs: Sequence[ScoringJob], effort: Effort
) -> tuple[list[Scored], ChangeReport | None]:
    if request.since is None:
        return score_jobs(jobs, effort), None
    from burnish.project.since import score_change

    change = score_change(request.paths, [job.path for job in jobs], request.since, effort)
    return change.results, change


def _too_low(
    results: Sequence[Scored], jobs: Mapping[Path, ScoringJob], asked: float | None
) -> list[tuple[Scored, float]]:
    too_low = []
    # Under --since, a weak file that the change added nothing to lists no findings.
    for scored in (it for it in results if it.report.findings and not it.report.error):
        job = jobs.get(scored.path)
        settings = job.settings if job else settings_for(scored.path)
        lowest = (settings.fail_under or 0) if asked is None else asked
        if (scored.report.score or 0) < lowest:
            too_low.append((scored, lowest))
    return too_low
