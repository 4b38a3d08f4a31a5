"""`burnish feedback`."""

import re
import sys
import time
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from burnish.commands.printing import JsonFlag, local_time, say, say_json
from burnish.errors import BurnishError
from burnish.wording import counted

if TYPE_CHECKING:
    from burnish.feedback.erasure import Erasure, RecordFilter
    from burnish.feedback.record import Record
    from burnish.feedback.store import FeedbackStore

app = typer.Typer(
    help="See, move or erase the record of your suggestions.",
    add_completion=False,
    no_args_is_help=True,
)

_SECONDS = {"h": 3600, "d": 86_400, "": 86_400, "w": 604_800}


def _open() -> "FeedbackStore":
    from burnish.feedback.store import FeedbackStore

    return FeedbackStore()


@app.command()
def status(as_json: JsonFlag = False) -> None:
    """Say whether recording is on, where the record is and what it holds."""
    with _open() as store:
        totals, paused, size = store.totals(), store.paused, store.path.stat().st_size
    if as_json:
        place = {"path": store.path, "bytes": size, "cap_bytes": store.cap_bytes}
        say_json({"paused": paused, "records": totals.records, **vars(totals), **place})
        return
    say(
        "Recording is paused." if paused else "Recording is on.",
        f"{counted(totals.records, 'record')} from {counted(totals.files, 'file')} in {store.path} "
        f"({size / 1e6:.1f} MB of {store.cap_bytes / 1e6:.0f}).",
        *(f"  {outcome:<9}{number:>8,}" for outcome, number in totals.outcomes.items()),
    )
    if totals.oldest is not None and totals.newest is not None:
        say(f"From {local_time(totals.oldest)} to {local_time(totals.newest)}.")


@app.command()
def show(
    last: Annotated[int, typer.Option("--last", "-n", min=1, max=10**9, help="How many.")] = 10,
) -> None:
    """Show the newest records."""
    with _open() as store:
        if not store.totals().records:
            say("No records yet. Edit with suggestions on, or run `burnish feedback mine REPO`.")
        for record in store.records(last=last):
            line = record.prefix.count("\n") + 1
            before, after = record.prefix.rpartition("\n")[2], record.suffix.partition("\n")[0]
            say(f"{local_time(record.time)}  {record.outcome}  {record.path}:{line}")
            if record.edit:
                say(f"  edit       {record.edit}")
            say(f"  at         {before.lstrip()[-60:]}|{after[:30]}")
            if record.suggestion:
                say(f"  suggested  {record.suggestion}")
            if record.kept is not None:
                say(f"  kept       {record.kept or '(nothing)'}")


@app.command()
def export() -> None:
    """Write every record to stdout, one JSON object a line."""
    from burnish.feedback.exchange import to_line

    with _open() as store:
        for record in store.records():
            print(to_line(record))


@app.command("import")
def import_(file: Annotated[Path, typer.Argument(help="JSON Lines, or - for stdin.")]) -> None:
    """Add the records of a file. Each needs path, prefix, suffix and kept."""
    from burnish.feedback.exchange import from_lines
    from burnish.reading import read_lines

    piped = str(file) == "-"
    name = "standard input" if piped else str(file)
    with _open() as store, nullcontext(sys.stdin.buffer) if piped else file.open("rb") as stream:
        before = store.totals().records
        added, offered = _add(store, from_lines(read_lines(stream, name), name))
        say(f"Imported {counted(added, 'new record')}.")
        if known := offered - added:
            say(f"Left out {counted(known, 'record')} whose id was here already.")
        _tell_of_cap(store, before + added)


@app.command()
def mine(
    repo: Annotated[Path, typer.Argument(help="A git repository, or a folder in one.")] = Path(),
    author: Annotated[
        list[str] | None, typer.Option(help="Your address or name. Default: git's user.email.")
    ] = None,
    all_authors: Annotated[bool, typer.Option("--all-authors", help="Everyone's lines.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=10**9, help="The most lines to take.")] = 2000,
) -> None:
    """Make records from the lines that you added in a repository's history."""
    from burnish.feedback import history, mining

    authors = history.authors_named(repo, author, everyone=all_authors)
    with _open() as store:
        before = store.totals().records
        added, offered = _add(store, islice(mining.mine(repo, authors), limit))
        whose = ", ".join(authors or ["all authors"])
        say(f"Mined {counted(added, 'new record')} from the commits of {whose}.")
        if offered == limit:
            say(f"It stopped at the newest {limit:,} lines. A higher --limit reaches older ones.")
        elif history.is_shallow(history.work_tree(repo)):
            say("This is a shallow clone. `git fetch --unshallow` brings the rest of its history.")
        elif authors and not offered:
            say("If you commit under another address too, name it with --author.")
        _tell_of_cap(store, before + added)


@app.command()
def pause() -> None:
    """Stop recording, in every editor window."""
    _open().pause()
    say("Recording is paused. `burnish feedback resume` starts it again.")


@app.command()
def resume() -> None:
    """Record again."""
    _open().resume()
    say("Recording is on.")


@app.command()
def forget(
    paths: Annotated[list[str] | None, typer.Argument(help="Files or folders.")] = None,
    older_than: Annotated[
        str | None, typer.Option(metavar="AGE", help="Such as 12h, 30d or 8w.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every record.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Erase records from the disk, and name the adapters that were trained on them."""
    from burnish.feedback.erasure import RecordFilter
    from burnish.registry.runs import is_training

    if everything == bool(paths or older_than) or "" in [*(paths or ()), older_than]:
        raise BurnishError("say what to forget: paths, --older-than AGE or both, or else --all.")
    selection = RecordFilter(
        tuple(map(Path, paths or ())), _moment_ago(older_than) if older_than else None
    )
    with _open() as store:
        if not yes:
            _confirm(store, selection)
        erasure = store.forget(selection)
        say(f"Erased {_described(erasure)}.")
        if paths and not (erasure.records or erasure.quoting):
            say("Name files or folders, not patterns. `burnish feedback show` has records' paths.")
        for copy in store.database.set_aside_files():
            say(f"The damaged store {copy} may hold them too. Delete it, or use --all.")
    if erasure.records and is_training():
        say("A training run is under way, and may have read them. Stop it, or remove its adapter.")
    _name_adapters(erasure, everything)


def _add(store: "FeedbackStore", records: Iterable["Record"]) -> tuple[int, int]:
    """How many of the records were new, and how many there were. They are never all in memory."""
    numbers = count()
    return store.add(record for record, _ in zip(records, numbers, strict=False)), next(numbers)


def _name_adapters(erasure: "Erasure", everything: bool) -> None:
    from burnish.registry.adapters import Registry

    named = Registry().trained_on([*erasure.records, *erasure.quoting])
    for adapter in named:
        say(
            f"Adapter {adapter.id} was trained on them, and may repeat them. "
            f"`burnish adapters remove {adapter.id}` deletes it."
        )
    ids = {adapter.id for adapter in named}
    if everything and any(it.kind == "personal" and it.id not in ids for it in Registry().list()):
        say(
            "There are personal adapters that learned from records which had gone already, or were "
            "on another machine. `burnish adapters list` shows them."
        )


def _confirm(store: "FeedbackStore", selection: "RecordFilter") -> None:
    found = store.matching(selection)
    if not (found.records or found.quoting or store.database.set_aside_files()):
        return
    print(f"Erase {_described(found)} for good? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise BurnishError("nothing was erased. Answer y, or pass --yes.", exit_status=1)


def _described(erasure: "Erasure") -> str:
    quotes = f", and the quotations in {len(erasure.quoting):,} more" if erasure.quoting else ""
    return counted(len(erasure.records), "record") + quotes


def _moment_ago(age: str) -> float:
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([hdw]?)", age.strip().lower())
    if match is None:
        raise BurnishError(f"--older-than takes an age such as 12h, 30d or 8w, not {age!r}.")
    return time.time() - float(match[1]) * _SECONDS[match[2]]


def _tell_of_cap(store: "FeedbackStore", expected: int) -> None:
    if (dropped := expected - store.totals().records) > 0:
        say(
            f"The store is full, so {dropped:,} of the oldest went. BURNISH_FEEDBACK_MB is its cap."
        )
