"""`burnish complete`."""

import json
import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from burnish.errors import BurnishError
from burnish.prompt.context import Context, with_lf
from burnish_server.commands.serve import Budget, Threads

app = typer.Typer(add_completion=False)

_CURSOR = re.compile(r"(.+):(\d{1,9}):(\d{1,9})", re.DOTALL)


@app.command()
def complete(
    cursor: Annotated[str, typer.Argument(metavar="FILE:LINE:COLUMN", help="Counted from 1.")],
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Up to three, with findings.")] = False,
    threads: Threads = None,
    context: Budget = None,
) -> None:
    """Print the text to insert at a cursor."""
    from burnish.context.on_disk import from_disk
    from burnish.project.settings import settings_for
    from burnish.registry.scope import project_key
    from burnish_server.service.once import CursorOnDisk, ask_by_hand

    if not (match := _CURSOR.fullmatch(cursor)):
        raise BurnishError(f"'{cursor}' is no cursor. Write FILE:LINE:COLUMN, as in app.py:12:5.")
    path = Path(match[1])
    text = _read(path)
    prefix, suffix = _cut(path, with_lf(text), int(match[2]), int(match[3]))
    settings = settings_for(path)
    place, known = from_disk(path, Context(settings.name_of(path), prefix, suffix))
    project = project_key(str(path.absolute()))
    asked = CursorOnDisk(place, settings.options_for(path), known.names, project)
    answer = ask_by_hand(asked, threads, context)
    line_end = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    suggestions = [s | {"text": s["text"].replace("\n", line_end)} for s in answer["suggestions"]]
    best = suggestions[0] if suggestions else {"text": "", "hint": answer["silence"]}
    if as_json:
        result: dict[str, Any] = {key: answer[key] for key in ("silence", "model", "adapter")}
        print(json.dumps({"text": best["text"], "suggestions": suggestions} | result, indent=2))
        return
    # In a pipe the output is just the text. A terminal's prompt needs a line of its own.
    ending = "\n" if best["text"] and sys.stdout.isatty() else ""
    sys.stdout.buffer.write((best["text"] + ending).encode())
    sys.stdout.flush()
    if best["hint"]:
        print(best["hint"], file=sys.stderr)


def _read(path: Path) -> str:
    from burnish.project.content import is_notebook, read_bytes
    from burnish.project.sources import parse_source

    if is_notebook(path):
        raise BurnishError(f"{path} is a notebook. Open it in an editor to complete its cells.")
    try:
        return parse_source(read_bytes(path), path).text
    except BurnishError as error:
        raise BurnishError(f"{path}: {error}") from error


def _cut(path: Path, text: str, line: int, column: int) -> tuple[str, str]:
    lines = text.split("\n")
    if not 1 <= line <= len(lines):
        raise BurnishError(f"{path} has no line {line}. Give one from 1 to {len(lines)}.")
    if not 1 <= column <= (last := len(lines[line - 1]) + 1):
        raise BurnishError(
            f"line {line} of {path} has no column {column}. Give one from 1 to {last}."
        )
    offset = sum(len(earlier) + 1 for earlier in lines[: line - 1]) + column - 1
    return text[:offset], text[offset:]
