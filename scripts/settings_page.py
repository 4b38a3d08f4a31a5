"""Rewrites the tables of docs/settings.md from the settings' definitions."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path

from burnish.project.settings import KEYS
from burnish.quality.model.options import Thresholds
from burnish_lsp.transport.settings import FIELDS

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "settings.md"
_TABLE = re.compile(r"^(<!-- generated: ([\w -]+) -->\n\n)(?:\|.*\n)*", re.MULTILINE)

Row = tuple[str, ...]


def _project() -> Iterator[Row]:
    yield "Key", "Is"
    yield from ((f"`{key}`", meaning) for key, meaning in KEYS.items())


def _thresholds() -> Iterator[Row]:
    yield "Threshold", "Default", "Counts"
    for entry in fields(Thresholds):
        yield _setting(entry.name.replace("_", "-"), entry.default, entry.metadata["counts"])


def _extension() -> Iterator[Row]:
    manifest = json.loads((ROOT / "vscode-extension" / "package.json").read_bytes())
    yield "Setting", "Default", "Meaning"
    for name, about in manifest["contributes"]["configuration"]["properties"].items():
        yield _setting(name, about["default"], about["markdownDescription"])


def _language_server() -> Iterator[Row]:
    yield "Key", "Default", "Meaning"
    for key, entry in FIELDS.items():
        yield _setting(key, entry.default, entry.metadata["meaning"])


_TABLES = {
    "project": _project,
    "thresholds": _thresholds,
    "extension": _extension,
    "language server": _language_server,
}


def _setting(name: str, default: object, meaning: str) -> Row:
    return f"`{name}`", f"`{json.dumps(default)}`", meaning


def _markdown(rows: Iterable[Row]) -> str:
    heading, *lines = (f"| {' | '.join(row)} |\n" for row in rows)
    return "".join([heading, "|---" * (heading.count("|") - 1), "|\n", *lines])


def refreshed(page: str) -> str:
    """The page, with the table under each `generated` comment written anew."""
    return _TABLE.sub(lambda mark: mark[1] + _markdown(_TABLES[mark[2]]()), page)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text("utf-8")), "utf-8", newline="\n")
