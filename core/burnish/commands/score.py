"""`burnish score`.

It reads its options with argparse: loading Typer takes longer than all the rest of a cached run.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from burnish.commands.output import check_output, show, warn
from burnish.errors import BurnishError
from burnish.project.batches import Effort
from burnish.project.content import size_limit
from burnish.project.run import FixRequest, ScoringRequest, ScoringResult, run
from burnish.project.span import Since, is_under_pre_commit
from burnish.quality.model.finding import WEIGHTS
from burnish.reports.progress import progress_bar
from burnish.reports.terminal import CLEAR
from burnish.system.files import rewrite
from burnish.wording import counted

# Each is a module of `burnish.reports`.
FORMATS = ("text", "json", "sarif", "github", "gitlab", "markdown", "html")


def app(arguments: list[str]) -> None:
    """Score Python files, folders and notebooks."""
    asked = _parse(arguments)
    _check(asked)
    _check_fixing(asked)
    request = ScoringRequest(
        paths=[Path(name) for name in asked.paths if name != "-"],
        piped=_read_stdin(Path(asked.stdin_name)) if "-" in asked.paths else None,
        since=_since(asked),
        fail_under=asked.fail_under,
        fail_on=asked.fail_on,
        fix=FixRequest(asked.unsafe_fixes, asked.verify, asked.diff) if asked.fix else None,
        force_exclude=asked.force_exclude,
    )
    effort = Effort(asked.jobs, cache=not asked.no_cache)
    if asked.watch:
        _watch(request, effort, asked)
    outcome = _run(request, effort)
    _show(outcome, asked)
    sys.exit(outcome.exit_status)


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        "burnish score",
        "%(prog)s [OPTIONS] [PATH...]",
        app.__doc__,
        "Exits with 0 when done, 1 if a threshold fails, and 2 if a file cannot be judged.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a file, a folder, or - for stdin (default: .)")
    add("--format", choices=FORMATS, default="text", help="of the report (default: text)")
    add("-o", "--output", type=Path, metavar="FILE", help="write the report to a file")
    add("--since", metavar="REF", help="judge only the change since this git commit")
    add("--staged", action="store_true", help="judge what is staged, not the files on disk")
    add(
        "--fail-on",
        type=str.lower,
        choices=list(WEIGHTS),
        help="exit with 1 for a listed finding of this severity or a worse one",
    )
    add("--fail-under", type=float, metavar="N", help="exit with 1 if any file scores under N")
    add("--fix", action="store_true", help="make the safe fixes, then score")
    add("--diff", action="store_true", help="show the fixes as a diff, and change nothing")
    add("--unsafe-fixes", action="store_true", help="also make the fixes that may change behaviour")
    add("--verify", metavar="COMMAND", help="keep a fix only if this shell command still passes")
    add("--watch", action="store_true", help="score again whenever a file changes")
    add("--force-exclude", action="store_true", help="skip ignored paths even if they are named")
    add("--stdin-name", default="<stdin>", metavar="PATH", help="the path that stdin goes by")
    add(
        "--jobs",
        type=int,
        metavar="N",
        help="worker processes (default: one a core, if memory allows)",
    )
    add("--no-cache", action="store_true", help="neither read nor write cached results")
    # Before Python 3.12, parse_intermixed_args reads options after `--` too.
    end = [*arguments, "--"].index("--")
    asked = parser.parse_intermixed_args(arguments[:end])
    asked.paths = [*asked.paths, *arguments[end + 1 :]] or ["."]
    asked.fix |= asked.diff
    return asked


def _check(asked: Namespace) -> None:
    if "" in asked.paths:
        raise BurnishError("one of the paths is empty. Name a file, a folder, or - for stdin.")
    if asked.fail_under is not None and not 0 <= asked.fail_under <= 100:
        raise BurnishError(f"--fail-under is {asked.fail_under:g}. Give a score from 0 to 100.")
    if asked.jobs is not None and asked.jobs < 1:
        raise BurnishError(f"--jobs is {asked.jobs}. Give a number of processes, 1 or more.")
    if "-" in asked.paths and (asked.fix or asked.watch or _since(asked)):
        raise BurnishError("--fix, --since and --watch need files on disk. Name one in place of -.")
    check_output(asked.output)


def _check_fixing(asked: Namespace) -> None:
    if asked.staged and asked.fix:
        raise BurnishError("--fix changes files on disk, which --staged does not read. Drop one.")
    if (asked.unsafe_fixes or asked.verify is not None) and not asked.fix:
        raise BurnishError("--unsafe-fixes and --verify say how to fix. Add --fix or --diff.")
    if asked.verify is not None and not asked.verify.strip():
        raise BurnishError("--verify is empty. Give the command that runs your tests.")
    if asked.watch and (asked.diff or asked.verify):
        raise BurnishError("--diff and --verify run once, and --watch does not. Drop one.")
    if asked.diff and asked.format != "text":
        raise BurnishError("--diff is shown in place of the report. Drop --format.")


def _since(asked: Namespace) -> Since | None:
    """A hook's `args` replace the default ones, so there `--fail-on` alone means the change."""
    is_hook = is_under_pre_commit()
    if asked.since is None and not (asked.staged or (is_hook and asked.fail_on)):
        return None
    return Since("HEAD" if asked.since is None else asked.since, asked.staged, is_hook)


def _read_stdin(path: Path) -> tuple[Path, bytes]:
    if sys.stdin is None:
        raise BurnishError("stdin is closed. Pipe the code in, or name a file.")
    return path, sys.stdin.buffer.read(size_limit(path) + 1)


def _run(request: ScoringRequest, effort: Effort) -> ScoringResult:
    with progress_bar() as progress:
        return run(request, replace(effort, progress=progress))


def _watch(request: ScoringRequest, effort: Effort, asked: Namespace) -> None:
    from burnish.project.watching import changes

    shown = None
    for _ in changes(request.paths):
        try:
            outcome = _run(request, effort)
        except BurnishError as error:
            shown = None
            warn(str(error))
            continue
        if (outcome.results, outcome.change) != shown:
            shown = (outcome.results, outcome.change)
            _show(outcome, asked)
            warn("watching for changes. Ctrl-C stops.")


def _show(outcome: ScoringResult, asked: Namespace) -> None:
    render = import_module(f"burnish.reports.{asked.format}").render
    is_redrawn = asked.watch and asked.format == "text"
    if asked.diff and outcome.fixed:
        _show_diff(outcome.fixed.changed, asked.output)
    else:
        show((CLEAR if is_redrawn else "") + render(outcome.results, outcome.change), asked.output)
    for warning in (*outcome.warnings, *_about_fixes(outcome, asked)):
        warn(warning)
    for scored, lowest in outcome.too_low:
        warn(f"{scored.report.path} scores {scored.report.score}, under {lowest:g}.")
    if outcome.too_grave:
        grave = f"{counted(len(outcome.too_grave), 'finding')} of severity {asked.fail_on} or above"
        warn(f"the change adds or worsens {grave}." if outcome.change else f"{grave}.")
    for scored in outcome.results:
        if scored.report.error:
            warn(f"{scored.report.path}: {scored.report.error}")


def _show_diff(changed: dict[Path, tuple[bytes, bytes]], file: Path | None) -> None:
    from burnish.reports.diff import unified

    names = {Path(os.path.relpath(path)).as_posix(): it for path, it in changed.items()}
    diff = b"".join(unified(name, *names[name]) for name in sorted(names))
    if file:
        rewrite(file, diff)
    else:
        sys.stdout.buffer.write(diff)
        sys.stdout.flush()


def _about_fixes(outcome: ScoringResult, asked: Namespace) -> Iterator[str]:
    if fixed := outcome.fixed:
        yield from (f"{path} was not fixed: {cause}" for path, cause in fixed.failed.items())
        yield from fixed.remarks
        if asked.diff:
            yield f"--fix would change {counted(len(fixed.changed), 'file')}."
        else:
            yield from (f"fixed {path}" for path in sorted(fixed.changed))
