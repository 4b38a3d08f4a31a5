"""`burnish audit`."""

from pathlib import Path
from typing import Annotated

import typer

from burnish.commands.output import show, warn
from burnish.commands.printing import JsonFlag
from burnish.errors import BurnishError
from burnish.wording import counted

app = typer.Typer(add_completion=False)


@app.command()
def audit(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Lock or requirements files, or folders."),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Download OSV's advisories first.")
    ] = False,
    source: Annotated[
        str | None,
        typer.Option("--from", metavar="FILE|URL", help="Update from a copy of OSV's all.zip."),
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Pass over an advisory. Repeatable.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Check pinned dependencies for known vulnerabilities.

    Exits with 1 if there is one, and with 2 if the check could not be made.
    """
    from burnish.audit import check
    from burnish.audit.manifests import read_manifests
    from burnish.reports.audit import render_json, render_text

    is_updating = update or source is not None
    if is_updating:
        _update(source)
    manifests = dict(read_manifests(paths or [Path()]))
    if not manifests and is_updating and not paths:
        return
    if not manifests:
        raise BurnishError(
            "there is no lock or requirements file here. Name one, or make one with `uv lock` "
            "or `pip freeze > requirements.txt`."
        )
    result = check.audit(manifests, ignore or ())
    show((render_json if as_json else render_text)(result))
    for path, line, message in result.errors:
        warn(f"{path}:{line}: {message}")
    if result.age_warning:
        warn(result.age_warning)
    if result.unchecked and not result.checked:
        raise BurnishError("nothing was checked. Pin the versions, or name a lock file.")
    raise typer.Exit(2 if result.errors else int(bool(result.vulnerable)))


def _update(source: str | None) -> None:
    from burnish.audit.update import update

    edition = update(source)
    warn(f"stored {counted(edition.records, 'OSV record')}, up to {edition.newest}.")
