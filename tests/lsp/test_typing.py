"""A half-typed line leaves the rest of the file as it was."""

import sys

import pytest

from burnish_lsp.scores.analysis import Scorer, ViewRequest
from burnish_lsp.scores.indexes import Indexes, Workspace
from burnish_lsp.scores.module import OpenModule
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.settings import EditorSettings
from tests.lsp.client import edit
from tests.lsp.samples import WEAK, places, rule_of, titles

pytestmark = pytest.mark.slow

TEXT = """import json
import os


def parse(text):
    data = json.loads(text)
    return data["name"]


def load(text):
    return eval(text)
"""


def findings(editor, uri):
    return [place for place in places(editor.diagnostics[uri]) if place[0] != "not-judged"]


@pytest.mark.parametrize(
    "typed",
    ['print(data, "(", [1])', "if not data: raise KeyError(text)", 'print("""a""", f"{data}")'],
)
def test_typing_a_line_key_by_key_moves_nothing_elsewhere(editor, uri, typed):
    editor.open(uri, TEXT)
    editor.settled(uri)
    editor.change(uri, edit("    \n", 6, 0))
    expected = [(rule_of("import os\n"), 1), (rule_of(WEAK), 11)]
    for column, key in enumerate(typed, 4):
        editor.change(uri, edit(key, 6, column))
        editor.until(lambda: editor.scores[uri]["version"] == editor.versions[uri])
        assert [place for place in findings(editor, uri) if place[1] != 6] == expected
        assert editor.scores[uri]["score"] is not None


def test_held_figures_say_that_they_are_held(editor, uri):
    editor.open(uri, TEXT)
    before = editor.settled(uri)
    editor.change(uri, edit("    print(data,\n", 6, 0))
    held = editor.settled(uri)
    assert (held["score"], held["held"]) == (before["score"], True)
    assert "syntax error" in held["error"]
    assert ("not-judged", 6) in places(editor.diagnostics[uri])
    assert titles(editor, uri) == [
        (0, f"File score {before['score']} as last judged · 2 findings"),
        (4, "Score 100 as last judged"),
        (10, "Score 67 · 1 finding"),
    ]

    editor.change(uri, edit(")", 6, 15))
    assert (editor.settled(uri)["held"], editor.scores[uri]["error"]) == (False, None)
    assert titles(editor, uri)[1] == (4, "Score 100")


def test_a_function_keeps_its_lens_while_its_header_is_typed(editor, uri):
    editor.open(uri, TEXT)
    editor.settled(uri)
    editor.change(uri, edit(", mode=", 9, 13))
    assert titles(editor, uri)[2] == (9, "Score 67 as last judged · 1 finding")


def test_a_broken_line_below_a_function_is_part_of_it(editor, uri):
    editor.open(uri, WEAK)
    editor.settled(uri)
    editor.change(uri, edit("    if ", 2, 0))
    assert titles(editor, uri)[1] == (0, "Score 67 as last judged · 1 finding")


def test_a_weakness_typed_while_another_line_is_broken_shows(editor, uri):
    editor.open(uri, TEXT)
    editor.settled(uri)
    editor.change(uri, edit("def again(text):\n    return eval(text)\n", 11, 0), edit(" +", 5, 27))
    editor.settled(uri)
    assert findings(editor, uri)[1:] == [(rule_of(WEAK), 10), (rule_of(WEAK), 12)]


def test_broken_text_gets_no_score_from_text_that_it_replaced(editor, uri):
    editor.open(uri, "print(1)\n\n")
    assert editor.settled(uri)["score"] == 100
    editor.change(uri, "def broken(:\n\n")
    assert (editor.settled(uri)["score"], editor.scores[uri]["held"]) == (None, False)
    assert titles(editor, uri) == [(0, "File not judged")]


def test_a_file_opened_broken_shows_what_could_be_judged(editor, uri):
    editor.open(uri, WEAK + "\n\ndef broken(:\n    pass\n")
    assert editor.settled(uri)["score"] is None
    assert places(editor.diagnostics[uri]) == [(rule_of(WEAK), 1), ("not-judged", 4)]


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python parses the statement")
def test_nothing_is_held_for_syntax_that_is_only_too_new(editor, uri):
    editor.open(uri, TEXT)
    editor.settled(uri)
    editor.change(uri, edit("type Name = os.PathLike[str]\n", 11, 0))
    assert (editor.settled(uri)["score"], editor.scores[uri]["held"]) == (None, False)
    assert findings(editor, uri) == [(rule_of(WEAK), 10)]


@pytest.mark.parametrize(
    "typed", ["    returned = 1", '    del data["a"]', "    print(oslo)", "def other(text):"]
)
def test_a_half_typed_line_that_parses_moves_nothing_elsewhere(uri, typed):
    analysis, elsewhere = Scorer(Indexes(), print), []
    for keys in range(len(typed) + 1):
        text = TEXT.replace("    return data", f"{typed[:keys]}\n    return data")
        module = OpenModule(uri, keys, (Document(uri, text, keys),))
        view = analysis.view(
            ViewRequest(
                keys,
                module,
                EditorSettings(),
                None,
                Workspace([], {}, 0),
                0,
                0,
                keys == 0,
                warm=True,
            )
        )
        elsewhere.append([(found.rule, found.line) for found in view.drawn if found.line != 7])
    assert elsewhere == [[(rule_of("import os\n"), 2), (rule_of(WEAK), 12)]] * len(elsewhere)


def test_what_a_typed_line_does_elsewhere_shows_at_the_pause(editor, uri):
    editor.open(uri, TEXT.replace("    return data", "    retur\n    return data"))
    editor.settled(uri)
    editor.change(uri, edit("n", 6, 9))
    editor.settled(uri)
    assert ("unreachable-code", 7) in findings(editor, uri)
