"""A notebook is scored as one module, and each result goes to its cell."""

import json

import pytest

from tests.lsp.client import edit, position, span
from tests.lsp.samples import PULLS, UNUSED_IMPORT, WEAK, places, rule_of, titles


def test_magics_and_names_from_other_cells_are_no_findings(editor, uri):
    cells = editor.open_notebook(uri, ["%time 1", "import os", "os.sep"])
    assert editor.settled(uri)["score"] == 100
    assert [editor.diagnostics[cell] for cell in cells] == [[], [], []]


def test_findings_lenses_and_hovers_land_in_their_cells(editor, uri):
    cells = editor.open_notebook(uri, ["!ls\ns = input()", "\n" + WEAK, '"😀", eval(s)'])
    assert editor.settled(uri)["findings"] == 2
    assert places(editor.diagnostics[cells[1]]) == [(rule_of(WEAK), 2)]
    assert editor.diagnostics[cells[2]][0]["range"]["start"] == position(0, 6)
    assert titles(editor, cells[0])[0][1].startswith("Notebook score")
    assert titles(editor, cells[1]) == [(1, "Score 67 · 1 finding")]
    assert "Line 3" in editor.about("hover", cells[1], position=position(1, 5))["contents"]["value"]


@pytest.mark.slow
def test_edits_and_moves_of_one_cell_change_the_others(editor, uri):
    first, second = editor.open_notebook(uri, ["import os", "os.sep"])
    editor.settled(uri)
    editor.change_cell(uri, second, edit("1", 0, 0, 0, 6))
    editor.settled(uri)
    assert places(editor.diagnostics[first]) == [(rule_of(UNUSED_IMPORT), 0)]

    third = f"{second}x"
    item = {"uri": third, "languageId": "python", "version": 1, "text": "eval(os.sep)"}
    array = {"start": 1, "deleteCount": 1, "cells": [{"kind": 2, "document": third}]}
    structure = {"array": array, "didOpen": [item], "didClose": [{"uri": second}]}
    editor.change_notebook(uri, {"structure": structure})
    editor.settled(uri)
    assert (editor.diagnostics[first], len(editor.diagnostics[third])) == ([], 1)

    editor.change_notebook(uri, {"data": [{"kind": 1, "document": third}]})
    editor.settled(uri)
    assert (len(editor.diagnostics[first]), editor.diagnostics[third]) == (1, [])

    closed = {"notebookDocument": {"uri": uri}, "cellTextDocuments": [{"uri": first}]}
    editor.notify("notebookDocument/didClose", closed)
    editor.until(lambda: editor.diagnostics[first] == [])


@pytest.mark.slow
def test_a_half_typed_cell_leaves_the_others_alone(editor, uri):
    cells = editor.open_notebook(uri, ["import os", "x = os.sep\nx", WEAK])
    before = editor.settled(uri)["score"]
    editor.change_cell(uri, cells[1], edit("print(\n", 1, 0))
    assert editor.settled(uri)["score"] == before
    assert "line 2 of code cell 2" in editor.scores[uri]["error"]
    assert [places(editor.diagnostics[cell]) for cell in cells] == [
        [],
        [("not-judged", 1)],
        [(rule_of(WEAK), 1)],
    ]


def test_a_fix_edits_its_own_cell(editor, uri):
    cells = editor.open_notebook(uri, ["%ls\nprint(1)", "import os\nprint(2)"])
    actions = editor.about("codeAction", cells[1], range=span(0, 8), context={"diagnostics": []})
    assert actions[0]["edit"]["changes"] == {cells[1]: [{"range": span(0, 0, 1, 0), "newText": ""}]}


@pytest.mark.slow
def test_cells_are_pushed_until_the_client_pulls_one(start, commit, tmp_path):
    saved = {"cells": [{"cell_type": "code", "source": ["%ls\n", "import os"]}], "nbformat": 4}
    uri = commit("study.ipynb", json.dumps(saved))
    editor = start(tmp_path, {"diagnostics": {"hideRuff": True}}, PULLS)
    (tmp_path / "ruff.toml").write_text('lint.select = ["F"]')
    first, second = editor.open_notebook(uri, ["%ls\nimport os", WEAK])
    assert editor.settled(uri)["change"] < -20
    assert (editor.diagnostics[first], len(editor.diagnostics[second])) == ([], 1)
    assert len(editor.about("diagnostic", second)["items"]) == 1
    assert editor.diagnostics[second] == []


def test_fix_all_edits_only_the_cell_that_it_was_asked_for(editor, uri):
    cells = editor.open_notebook(uri, ["import os\nprint(1)", "print(2)", "import re\nprint(3)"])

    def edited(cell, kind):
        context = {"diagnostics": [], "only": [kind]}
        found = editor.about("codeAction", cell, range=span(0, 0), context=context)
        return [list(action["edit"]["changes"]) for action in found]

    assert [edited(cell, "source.fixAll") for cell in cells] == [[[cells[0]]], [], [[cells[2]]]]
    assert edited(cells[0], "notebook.source.fixAll") == [[cells[0], cells[2]]]
