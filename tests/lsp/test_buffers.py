"""The server's buffer equals the editor's, whatever the text and however columns are counted."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from burnish_lsp.transport.documents import Documents, local_path
from burnish_lsp.transport.positions import Positions

ENCODINGS = ["utf-8", "utf-16", "utf-32"]
PIECES = ["a", " ", "é", "漢", "😀", "\n", "\r\n", "\r", "\f", "\v", "\u2028", "\x85", "\ufeff"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def editor_position(text, offset, encoding):
    """How an editor counts, worked out without the code under test."""
    lines = re.split("\r\n|\r|\n", text[:offset])
    width = {
        "utf-8": lambda character: len(character.encode()),
        "utf-16": lambda character: 1 + (ord(character) > 0xFFFF),
        "utf-32": lambda _: 1,
    }[encoding]
    return types.Position(len(lines) - 1, sum(map(width, lines[-1])))


def cursor_stops(text):
    return [offset for offset in range(len(text) + 1) if text[offset - 1 : offset + 1] != "\r\n"]


def opened(text, encoding="utf-16"):
    documents = Documents(Positions(encoding))
    documents.open(types.TextDocumentItem("untitled:a", "python", 1, text))
    return documents


def apply(documents, *changes):
    documents.change(types.VersionedTextDocumentIdentifier(2, "untitled:a"), changes)
    return documents.get("untitled:a").text


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ENCODINGS)
@given(text=texts, data=st.data())
def test_random_edits_keep_the_buffers_equal(encoding, text, data):
    documents = opened(text, encoding)
    for _ in range(3):
        changes = []
        for typed in data.draw(st.lists(texts, min_size=1, max_size=3)):
            start, end = sorted(data.draw(st.sampled_from(cursor_stops(text))) for _ in "se")
            where = types.Range(*(editor_position(text, at, encoding) for at in (start, end)))
            changes.append(types.TextDocumentContentChangePartial(where, typed))
            text = text[:start] + typed + text[end:]
        assert apply(documents, *changes) == text


@pytest.mark.parametrize("encoding", ENCODINGS)
@given(text=texts)
def test_offsets_and_positions_convert_both_ways(encoding, text):
    positions = Positions(encoding)
    for offset in cursor_stops(text):
        position = editor_position(text, offset, encoding)
        assert positions.position(text, offset) == position
        assert positions.offset(text, position) == offset


@pytest.mark.parametrize(
    ("text", "line", "character", "offset"),
    [
        ("ab\r\ncd", 0, 99, 2),
        ("ab\ncd", 7, 0, 5),
        ("ab\n", 1, 0, 3),
        ("", 3, 3, 0),
        ("a😀b", 0, 2, 1),
        ("a\ud83db", 0, 2, 2),
    ],
)
def test_a_position_past_an_end_or_inside_a_character_is_clamped(text, line, character, offset):
    assert Positions().offset(text, types.Position(line, character)) == offset


def test_a_whole_text_replaces_the_buffer_between_edits():
    start = types.Range(types.Position(0, 0), types.Position(0, 0))
    changes = [
        types.TextDocumentContentChangeWholeDocument("new"),
        types.TextDocumentContentChangePartial(start, "a "),
    ]
    assert apply(opened("old"), *changes) == "a new"


@pytest.mark.parametrize("name", ["my app/café.py", "a;b.py", "100%.py", "a#b?.py"])
def test_a_file_uri_gives_its_path(tmp_path, name):
    assert local_path((tmp_path / name).as_uri()) == tmp_path / name
    assert local_path((tmp_path / name).as_uri().replace("%3B", ";")) == tmp_path / name


def test_a_cell_knows_the_python_cells_around_it():
    documents = Documents(Positions())
    cells = {"a": "import os\r\nimport re", "b": "# Title", "c": "os.", "d": "SELECT 1", "e": "re"}
    languages = {"b": "markdown", "d": "sql"}
    listed = [types.NotebookCell(types.NotebookCellKind(1 + (uri != "b")), uri) for uri in cells]
    documents.open_notebook(types.NotebookDocument("untitled:n", "jupyter-notebook", 1, listed))
    for uri, text in cells.items():
        item = types.TextDocumentItem(uri, languages.get(uri, "python"), 1, text)
        documents.open(item, "untitled:n")
    cell = documents.get("c")
    assert (cell.before, cell.text, cell.after) == ("import os\nimport re\n", "os.", "\nre")
