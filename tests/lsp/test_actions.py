"""Code actions, applied as an editor would apply them."""

import os

import pytest
from hypothesis import given
from lsprotocol import types

from burnish_lsp.features.edits import edits_to
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.positions import Positions
from tests.edits.fixing import fix_source
from tests.lsp.client import edit, span
from tests.lsp.samples import UNUSED_IMPORT, WEAK, rule_of
from tests.lsp.test_buffers import texts

pytestmark = pytest.mark.slow

FIXABLE = 'import os\nimport re, sys\n\nprint("😀", sys.argv)\n'
RESOLVES = {
    "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
    "workspace": {"workspaceEdit": {"documentChanges": True}},
}


def actions(editor, uri, *place, only=None):
    context = {"diagnostics": [], "only": only}
    return editor.about("codeAction", uri, range=span(*place), context=context)


def named(offered, words):
    (action,) = (action for action in offered if words in action["title"])
    return action


def replaced(text, edits):
    """Text with edits, given as (range, new text), applied from the last to the first."""
    for where, new in sorted(edits, key=lambda pair: pair[0].start, reverse=True):
        start, end = Positions().span(text, where)
        text = text[:start] + new + text[end:]
    return text


def applied(text, edits):
    def as_range(where):
        return types.Range(types.Position(**where["start"]), types.Position(**where["end"]))

    return replaced(text, [(as_range(item["range"]), item["newText"]) for item in edits])


def test_fixing_one_finding(editor, uri):
    editor.open(uri, FIXABLE)
    action = actions(editor, uri, 0, 8)[0]
    assert (action["kind"], action["isPreferred"]) == ("quickfix", True)
    assert action["diagnostics"][0]["code"] == rule_of(UNUSED_IMPORT)
    assert applied(FIXABLE, action["edit"]["changes"][uri]) == FIXABLE.removeprefix("import os\n")
    assert actions(editor, uri, 3, 2) == []


@pytest.mark.parametrize("text", [FIXABLE, FIXABLE.replace("\n", "\r\n"), "\ufeff" + FIXABLE[:-1]])
def test_fixing_all_gives_what_the_command_line_gives(editor, uri, text):
    editor.open(uri, text)
    (action,) = actions(editor, uri, 0, 0, only=["source.fixAll"])
    assert action["kind"] == "source.fixAll.burnish"
    assert applied(text, action["edit"]["changes"][uri]) == fix_source(text) != text
    assert actions(editor, uri, 0, 8, only=["source.organizeImports", "refactor"]) == []


def test_fixing_all_makes_no_refactoring(editor, uri):
    nested = "".join(f"{'    ' * depth}if {name}:\n" for depth, name in enumerate("abcdef", 1))
    function = f"def show(a, b, c, d, e, f):\n{nested}{'    ' * 7}print(a)\n"
    text = f"import os\n{function}"
    assert function not in fix_source(text)
    editor.open(uri, text)
    (action,) = actions(editor, uri, 0, 0, only=["source.fixAll"])
    assert applied(text, action["edit"]["changes"][uri]) == function


@given(old=texts, new=texts)
def test_line_edits_give_the_new_text(old, new):
    old, new = (text.lstrip("\ufeff") for text in (old, new))
    document = Document("untitled:a", old, 1)
    edits = [(Positions().range_of(document.lines, e), e.text) for e in edits_to(document, new)]
    assert replaced(old, edits) == new


def test_fixing_all_is_worked_out_when_it_is_chosen(start, uri):
    editor = start(capabilities=RESOLVES)
    editor.open(uri, FIXABLE)
    action = named(actions(editor, uri, 0, 8, only=["quickfix"]), "fix all")
    assert "edit" not in action
    editor.change(uri, edit("# Top\n", 0, 0))
    (change,) = editor.request("codeAction/resolve", action)["edit"]["documentChanges"]
    assert change["textDocument"] == {"uri": uri, "version": 2}
    assert applied("# Top\n" + FIXABLE, change["edits"]) == fix_source("# Top\n" + FIXABLE)


def test_nothing_is_fixed_in_text_that_does_not_parse(editor, uri):
    editor.open(uri, FIXABLE)
    editor.settled(uri)
    editor.change(uri, edit("print(os.\n", 0, 0))
    assert [action["title"] for action in actions(editor, uri, 1, 8)] == [
        f"Burnish: suppress {rule_of(UNUSED_IMPORT)} here"
    ]


@pytest.mark.parametrize(
    "text",
    [
        'eval("😀" + input())  # a note\r\n',
        'eval(input() + """\ntext\n""")\n',
        "eval(input() + \\\n    input())",
    ],
)
def test_suppressing_silences_the_finding_and_breaks_nothing(editor, uri, text):
    editor.open(uri, text)
    assert editor.settled(uri)["findings"] == 1
    action = named(actions(editor, uri, 0, 1), "suppress")
    editor.change(uri, applied(text, action["edit"]["changes"][uri]))
    assert editor.settled(uri)["score"] == 100


def test_turning_a_rule_off_writes_the_projects_file_and_applies(start, tmp_path):
    file = tmp_path / "pyproject.toml"
    file.write_bytes(b"# Ours\r\n[tool.burnish]\r\nignore = []\r\n")
    editor = start(tmp_path)
    uri = editor.open((tmp_path / "app.py").as_uri(), WEAK)
    command = named(actions(editor, uri, 1, 12), " off ")["command"]
    editor.execute(command)
    editor.until(lambda: editor.diagnostics[uri] == [])
    assert file.read_bytes() == b'# Ours\r\n[tool.burnish]\r\nignore = ["%s"]\r\n' % (
        rule_of(WEAK).encode()
    )
    assert [path.name for path in tmp_path.iterdir()] == ["pyproject.toml"]

    file.write_text("[tool.burnish]\n[oops](command:x)")
    editor.execute(command)
    assert file.read_text() == "[tool.burnish]\n[oops](command:x)"
    assert any("could not turn" in p["message"] for p in editor.received("window/showMessage"))


@pytest.mark.parametrize("is_applied", [True, False])
def test_an_editor_that_applies_edits_is_asked_to_turn_the_rule_off(start, tmp_path, is_applied):
    file, text = tmp_path / "pyproject.toml", '[project]\nname = "é😀"'
    file.write_text(text, "utf-8")
    editor = start(tmp_path, capabilities={"workspace": {"applyEdit": True}})
    editor.answers["workspace/applyEdit"] = {"applied": is_applied}
    uri = editor.open((tmp_path / "app.py").as_uri(), WEAK)
    editor.execute(named(actions(editor, uri, 1, 12), " off ")["command"])
    [asked] = editor.received("workspace/applyEdit")
    after = applied(text, asked["edit"]["changes"][file.as_uri()])
    assert after == f'{text}\n\n[tool.burnish]\nignore = ["{rule_of(WEAK)}"]\n'
    assert (file.read_text("utf-8"), list(tmp_path.iterdir())) == (text, [file])
    [told] = editor.received("window/showMessage")
    assert ("Save that file" if is_applied else "could not turn") in told["message"]


def test_the_server_says_that_it_resolves_actions(start):
    assert start(capabilities=RESOLVES).capabilities["codeActionProvider"]["resolveProvider"]


def test_an_import_that_another_file_takes_is_not_removed(start, tmp_path):
    text = "from fractions import Fraction\nfrom decimal import Decimal\nimport os\n"
    (tmp_path / "user.py").write_text("from numbers_ import Fraction\n")
    editor = start(tmp_path)
    editor.open((tmp_path / "unsaved.py").as_uri(), "import numbers_\nnumbers_.Decimal(1)\n")
    uri = editor.open((tmp_path / "numbers_.py").as_uri(), text)
    assert not any("Remove" in it["title"] for it in actions(editor, uri, 0, 24))
    (action,) = actions(editor, uri, 0, 0, only=["source.fixAll"])
    assert applied(text, action["edit"]["changes"][uri]) == text.removesuffix("import os\n")


@pytest.mark.parametrize("folder", [".venv/lib/python3.11/site-packages/lib", os.__file__])
def test_installed_code_gets_no_findings_and_no_fixes(start, tmp_path, folder):
    editor = start(tmp_path)
    uri = editor.open((tmp_path / folder).with_name("module.py").as_uri(), FIXABLE + WEAK)
    assert "installed package" in editor.settled(uri)["error"]
    assert editor.diagnostics[uri] == []
    assert actions(editor, uri, 0, 8) == actions(editor, uri, 0, 0, only=["source.fixAll"]) == []


def test_an_edit_names_its_kind_and_one_of_several_lines_asks_for_a_preview(start, uri):
    edits = {"documentChanges": True, "changeAnnotationSupport": {}}
    editor = start(capabilities={"workspace": {"workspaceEdit": edits}})
    text = "def read(path):\r\n    return '😀' + open(path).read()\r\n"
    editor.open(uri, text)
    offered = actions(editor, uri, 1, 20)
    short, long = named(offered, "UTF-8"), named(offered, "`with` block (may change behaviour)")
    assert [it["data"]["edit"] for it in (short, long)] == [
        "fix.unspecified-encoding",
        "fix.resource-leak",
    ]
    assert "changeAnnotations" not in short["edit"]
    [change], [annotation] = (
        long["edit"]["documentChanges"],
        long["edit"]["changeAnnotations"].values(),
    )
    assert annotation["needsConfirmation"]
    assert applied(text, [it for it in change["edits"] if it["newText"]]) == (
        "def read(path):\r\n    with open(path) as file:\r\n        return '😀' + file.read()\r\n"
    )
