"""Whatever place or URI an editor names, the server answers, and its ranges lie in the text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from burnish_lsp.transport.positions import Positions, split_lines
from tests.fuzz.damage import briefly
from tests.lsp.client import edit, position, span
from tests.lsp.conftest import shared_editor

PIECES = [
    "eval(x)",
    "def f(x):",
    " ",
    "é",
    "😀",
    "\ud83d",
    "\n",
    "\r\n",
    "\r",
    "\f",
    "\ufeff",
    "\0",
]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)
numbers = st.integers(0, 12) | st.just(2**31 - 1)
URIS = [
    *("", "file:", "file:///", "file:///a%00b.py", "file:///%ff%fe.py", "file:///\ud83d.py"),
    *("file:///" + "a" * 5000 + ".py", "untitled://[", "no scheme", "file:///a.py?q#f"),
]


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    yield from shared_editor(tmp_path_factory)


@briefly
@given(st.sampled_from(["utf-8", "utf-16", "utf-32"]), texts, numbers, numbers)
def test_any_position_is_moved_back_to_a_place_in_the_text(encoding, text, line, character):
    positions = Positions(encoding)
    offset = positions.offset(text, types.Position(line, character))
    nearest = positions.position(text, offset)
    assert 0 <= offset <= len(text)
    assert nearest <= types.Position(line, character)
    assert nearest.line == min(line, len(split_lines(text)) - 1)
    assert positions.offset(text, nearest) == offset


@pytest.mark.slow
@briefly
@given(text=texts, typed=texts, where=st.tuples(numbers, numbers, numbers, numbers))
def test_any_edit_and_any_request_is_answered(editor, text, typed, where):
    uri = editor.open(f"untitled:{len(editor.messages)}", text)
    editor.change(uri, edit(typed, *where))
    editor.about("codeAction", uri, range=span(*where), context={"diagnostics": []})
    editor.about("hover", uri, position=position(*where[:2]))
    score = editor.settled(uri)
    assert (score["score"] is None or score["held"]) == bool(score["error"])
    editor.close(uri)


@pytest.mark.parametrize("uri", URIS, ids=range(len(URIS)))
def test_any_uri_is_scored(editor, uri):
    editor.open(uri, "eval(input())\n")
    editor.about("codeAction", uri, range=span(0, 0), context={"diagnostics": []})
    assert (editor.settled(uri)["error"], editor.scores[uri]["findings"]) == (None, 1)
