"""`burnish score`.

It reads its options with argparse: loading Typer takes longer than all the rest of a cached run.
"""

import io
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.content import size_limit
from burnish.project.discovery import SUFFIXES
from burnish.project.run import ScoringRequest, ScoringResult, run
from burnish.project.scoring import Effort
from burnish.reports.progress import progress_bar
from burnish.reports.terminal import CLEAR, has_colour, plain
from burnish.system.files import rewrite
from burnish.wording import printable

# Each is a module of `burnish.reports`.
FORMATS = ("text", "json", "sarif", "github", "html")


def app(arguments: list[str]) -> None:
    """Score Python files, folders and notebooks."""
    asked = _parse(arguments)
    _check(asked)
    request = ScoringRequest(
        paths=[Path(name) for name in asked.paths if name != "-"],
        piped=_read_stdin(Path(asked.stdin_name)) if "-" in asked.paths else None,
        since=asked.since,
        fail_under=asked.fail_under,
        fix=asked.fix,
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
        "Exits with 0 when done, 1 if a file scores under N, and 2 if one cannot be judged.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a file, a folder, or - for stdin (default: .)")
    add("--format", choices=FORMATS, default="text", help="of the report (default: text)")
    add("-o", "--output", type=Path, metavar="FILE", help="write the report to a file")
    add("--since", metavar="REF", help="list only the findings added since this git commit")
    add("--fail-under", type=float, metavar="N", help="exit with 1 if any file scores under N")
    add("--fix", action="store_true", help="make the safe fixes, then score")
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
    return asked


def _check(asked: Namespace) -> None:
    if "" in asked.paths:
        raise BurnishError("one of the paths is empty. Name a file, a folder, or - for stdin.")
    if asked.fail_under is not None and not 0 <= asked.fail_under <= 100:
        raise BurnishError(f"--fail-under is {asked.fail_under:g}. Give a score from 0 to 100.")
    if asked.jobs is not None and asked.jobs < 1:
        raise BurnishError(f"--jobs is {asked.jobs}. Give a number of processes, 1 or more.")
    if "-" in asked.paths and (asked.fix or asked.watch or asked.since is not None):
        raise BurnishError("--fix, --since and --watch need files on disk. Name one in place of -.")
    if asked.output and asked.output.suffix in SUFFIXES:
        raise BurnishError(f"--output names the Python file {asked.output}. Name another.")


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
            _say(str(error))
            continue
        if outcome.results != shown:
            shown = outcome.results
            _show(outcome, asked)
            _say("watching for changes. Ctrl-C stops.")


def _show(outcome: ScoringResult, asked: Namespace) -> None:
    report = import_module(f"burnish.reports.{asked.format}").render(outcome.results)
    if asked.output:
        rewrite(asked.output, plain(report).encode())
    else:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        if asked.watch and asked.format == "text":
            report = CLEAR + report
        print(report if has_colour(sys.stdout) else plain(report), end="", flush=True)
    for warning in outcome.warnings:
        _say(warning)
    for path, cause in outcome.fixed.items():
        _say(f"{path} was not fixed: {cause}" if cause else f"fixed {path}")
    for scored, lowest in outcome.too_low:
        _say(f"{scored.report.path} scores {scored.report.score}, under {lowest:g}.")
    for scored in outcome.results:
        if scored.report.error:
            _say(f"{scored.report.path}: {scored.report.error}")


def _say(message: str) -> None:
    print(f"burnish: {printable(message)}", file=sys.stderr)
