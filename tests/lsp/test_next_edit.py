"""The next edit over the protocol: as a request, and as a code action."""

import pytest

from tests.lsp.client import edit, span

SHOP = "def total(rows):\n    return sum(rows)\n"
TILL = 'from shop import total\r\nprint("😀", total([]))\r\n'
VERSIONED = {"workspace": {"workspaceEdit": {"documentChanges": True}}}


def type_keys(editor, uri, text, line, column):
    for count, key in enumerate(text):
        editor.change(uri, edit(key, line, column + count))
    return editor.request("burnish/nextEdit", {})


def next_edit_actions(editor, uri):
    actions = editor.about("codeAction", uri, range=span(0, 0), context={"diagnostics": []})
    return [it for it in actions if "next edit" in it["title"]]


@pytest.fixture
def renamed(start, tmp_path):
    (tmp_path / "shop.py").write_text(SHOP)
    (tmp_path / "till.py").write_bytes(TILL.encode())
    editor = start(tmp_path, capabilities=VERSIONED)
    uri = editor.open((tmp_path / "shop.py").as_uri(), SHOP)
    editor.settled(uri)
    return editor, uri, type_keys(editor, uri, "_due", 0, 9)


def test_a_rename_leads_into_another_file_and_is_never_stale(renamed, tmp_path):
    editor, uri, first = renamed
    till = (tmp_path / "till.py").as_uri()
    change = {"range": span(0, 17, 0, 22), "newText": "total_due"}
    rest = {"kind": "rename", "summary": "total → total_due", "placeholder": None}
    assert first == {"uri": till, "version": None, **change, **rest}
    (action,) = next_edit_actions(editor, uri)
    target = {"uri": till, "version": None}
    assert action["edit"]["documentChanges"] == [{"textDocument": target, "edits": [change]}]

    (tmp_path / "till.py").write_bytes(b"# moved down\r\n" + TILL.encode())
    assert editor.request("burnish/nextEdit", {})["range"] == span(1, 17, 1, 22)
    editor.open(till, TILL)
    assert editor.request("burnish/nextEdit", {}) == first | {"version": 1}
    editor.change(till, edit("total_due", 0, 17, 0, 22))
    second = editor.request("burnish/nextEdit", {})
    assert (second["range"], second["version"]) == (span(1, 12, 1, 17), 2)

    editor.notify("burnish/dismissNextEdit", {})
    assert editor.request("burnish/nextEdit", {}) is None
    assert not next_edit_actions(editor, uri)
    assert type_keys(editor, uri, "x", 0, 18)
    editor.configure({"nextEdit": {"enabled": False}})
    assert type_keys(editor, uri, "y", 0, 19) is None
    assert "Traceback" not in editor.log


def test_a_notebooks_other_cells_follow(editor):
    notebook = "untitled:next.ipynb"
    cells = editor.open_notebook(notebook, ["rate = 1", "print(rate)"])
    editor.change_cell(notebook, cells[0], edit("s", 0, 4))
    found = editor.request("burnish/nextEdit", {})
    assert (found["uri"], found["range"], found["newText"]) == (
        cells[1],
        span(0, 6, 0, 10),
        "rates",
    )
    editor.notify("burnish/dismissNextEdit", {})
