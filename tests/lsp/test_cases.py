"""Inputs that have broken similar tools, each over stdio."""

import os

import pytest

from tests.lsp.client import edit, span
from tests.lsp.samples import CLEAN, WEAK, places, rule_of

PUBLISH = "textDocument/publishDiagnostics"


@pytest.fixture(scope="module")
def evaluation():
    return rule_of(WEAK)


def found(editor, uri, text):
    editor.open(uri, text)
    editor.settled(uri)
    return editor.diagnostics[uri]


@pytest.mark.slow
@pytest.mark.parametrize(("encoding", "column"), [("utf-16", 11), ("utf-8", 14), ("utf-32", 10)])
def test_columns_and_edits_are_in_the_clients_units(start, uri, evaluation, encoding, column):
    editor = start(capabilities={"general": {"positionEncodings": [encoding]}})
    assert editor.capabilities["positionEncoding"] == encoding
    (item,) = (d for d in found(editor, uri, 's = "😀é"; eval(s)\n') if d["code"] == evaluation)
    assert item["range"]["start"] == {"line": 0, "character": column}
    editor.change(uri, edit("print", 0, column, 0, column + 4))
    assert editor.settled(uri)["score"] == 100


@pytest.mark.slow
def test_two_edits_in_one_change_after_wide_characters(editor, uri, evaluation):
    editor.open(uri, '"""漢字"""')
    editor.change(uri, edit("😀", 0, 5), edit("\neval(input())", 0, 10))
    assert editor.settled(uri)["error"] is None
    assert places(editor.diagnostics[uri]) == [(evaluation, 1)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "odd",
    [
        "untitled:Untitled-7x",
        "file:///c%3A/my%20app/caf%C3%A9.py",
        "file:///C:/no such folder/café.py",
        "vscode-vfs://github/owner/repo/app.py",
        "memfs:/app.py?ref=main#top",
    ],
)
def test_any_uri_is_scored_and_published_under_the_same_string(editor, odd, evaluation):
    assert places(found(editor, odd, WEAK)) == [(evaluation, 1)]
    assert editor.scores[odd]["score"] < 100


def test_a_nul_byte_is_not_judged_and_the_cause_is_named(editor, uri):
    (item,) = found(editor, uri, "x = 1\n\0")
    assert item["code"] == "not-judged"
    assert "nul" in item["message"].lower()
    assert editor.scores[uri]["score"] is None


def test_closing_clears_the_diagnostics(editor, uri):
    assert found(editor, uri, "eval(x)\n")
    editor.close(uri)
    editor.until(lambda: editor.diagnostics[uri] == [])


def test_a_document_closed_during_its_analysis_gets_no_diagnostics(editor, uri):
    editor.open(uri, WEAK * 200)
    editor.close(uri)
    found(editor, f"{uri}-next", WEAK)
    assert not editor.diagnostics.get(uri)


@pytest.mark.slow
def test_quick_changes_to_a_long_file_are_merged(editor, uri, evaluation):
    text = "".join(f"def f{n}(a):\n    b = a + {n}\n    return b * b\n\n\n" for n in range(1000))
    editor.open(uri, text)
    for _ in range(99):
        editor.change(uri, edit("#\n", 0, 0))
    editor.change(uri, edit("eval(input())\n", 0, 0))
    editor.settled(uri)
    versions = [params["version"] for params in editor.received(PUBLISH) if params["uri"] == uri]
    assert versions == sorted(versions)
    assert versions[-1] == 101
    assert len(versions) < 10
    assert (evaluation, 0) in places(editor.diagnostics[uri])
    editor.close(uri)


@pytest.mark.slow
def test_a_locale_without_utf8_changes_nothing(editor, start, uri):
    text = 'nom = "été"; eval(nom)\n'
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    expected = found(editor, uri, text)
    assert span(0, 13)["start"] in [item["range"]["start"] for item in expected]
    assert found(start(env=os.environ | plain), uri, text) == expected


@pytest.mark.slow
@pytest.mark.parametrize(("second", "end"), [("\f", "\n"), ("\f", "\r"), ("# \u2028 \x85", "\r\n")])
def test_only_line_ends_end_a_line(editor, uri, evaluation, second, end):
    editor.open(uri, end.join(["a = input()", second, "(a)", ""]))
    editor.change(uri, edit("eval", 2, 0))
    editor.settled(uri)
    assert places(editor.diagnostics[uri]) == [(evaluation, 2)]


def test_a_byte_order_mark_in_the_buffer_counts_as_a_column(editor, uri):
    (item,) = found(editor, uri, "\ufeffprint(eval(input()))\n")
    assert item["range"]["start"]["character"] == 7


@pytest.mark.slow
def test_a_lone_surrogate_stops_nothing(editor, uri):
    found(editor, uri, 's = "\ud83d"\n')
    editor.change(uri, CLEAN)
    assert editor.settled(uri)["score"] == 100


def test_a_sum_of_600_terms_is_scored(editor, uri):
    editor.open(uri, "def total(a):\n    return " + " + ".join(["a"] * 600) + "\n")
    assert editor.settled(uri)["score"] is not None


@pytest.mark.slow
def test_a_file_over_the_limit_is_refused_and_the_next_is_scored(editor, uri):
    (item,) = found(editor, uri, "x = 1\n" * 400_000)
    assert (item["code"], editor.scores[uri]["score"]) == ("not-judged", None)
    assert "2 MB" in item["message"]
    editor.change(uri, CLEAN)
    assert editor.settled(uri)["score"] == 100
