"""Refactorings and the model's rewrites over the protocol."""

import pytest

from burnish.errors import BurnishError
from burnish_server.inference.engine import Engine
from burnish_server.suggest.rewrites import rewrites
from tests.lsp.client import Editor, edit
from tests.lsp.test_actions import actions, applied, named
from tests.refactoring.test_refactorings import GUARDED, SHIP
from tests.server.test_endpoint import stand_in  # noqa: F401
from tests.serving import serving
from tests.suggest.test_ghost_text import ON, messages, wait_for

pytestmark = pytest.mark.slow

DEEP = SHIP + "".join(" " * width + "order.log()\n" for width in (20, 12, 4))
SAVE = 'def save(path, text):\n    with open(path, "w") as out:\n        out.write(text)\n'
FORM = "def load(form):\n    form._count += 1\n"
EDITS = {"documentChanges": True, "changeAnnotationSupport": {}}
PREVIEWS = {
    "workspace": {"applyEdit": True, "workspaceEdit": EDITS},
    "window": {"workDoneProgress": True},
}


def test_refactorings_are_offered_on_a_finding_and_anywhere_in_its_function():
    with Editor(capabilities={"window": {"showDocument": {"support": True}}}) as editor:
        uri = editor.open("untitled:a", SHIP)
        for line, only, kind in ((9, None, "quickfix"), (1, ["refactor"], "refactor.rewrite")):
            action = named(actions(editor, uri, line, 21, only=only), "guard clauses")
            assert (action["kind"], "(score 91 → 100)" in action["title"]) == (kind, True)
            assert applied(SHIP, action["edit"]["changes"][uri]) == GUARDED
        _, cell = editor.open_notebook("untitled:b.ipynb", ["%time x = 1", DEEP.rstrip()])
        [action] = actions(editor, cell, 1, 0, only=["refactor.extract"])
        text = applied(DEEP.rstrip(), action["edit"]["changes"][cell])
        editor.change_cell("untitled:b.ipynb", cell, edit(text, 0, 0, 99, 0))
        editor.execute(action["command"])
        [shown] = editor.until(lambda: editor.received("window/showDocument"))
        name, (start, end) = action["command"]["arguments"][1], shown["selection"].values()
        assert text.split("\n")[start["line"]][start["character"] : end["character"]] == name


@pytest.fixture(scope="module")
def shared(tmp_path_factory, converted_models, smollm):
    home = tmp_path_factory.mktemp("home")
    (home / "models").symlink_to(converted_models)
    with serving(home, smollm, env={"BURNISH_SHIPPED_ADAPTERS": "0"}):
        yield home / "server.json"


def improve(editor, uri, line):
    params = {"command": "burnish.improve", "arguments": [uri, line, ""]}
    return editor.ask("workspace/executeCommand", params)


def test_the_real_model_improves_a_statement_for_a_preview(shared, home, tmp_path):
    (home / "server.json").write_bytes(shared.read_bytes())
    settings = {"suggestions": ON["suggestions"] | {"exclude": ["private.py"]}}
    with Editor(tmp_path, settings, PREVIEWS) as editor:
        uri = editor.open("untitled:a", SAVE)
        editor.answers["workspace/applyEdit"] = {"applied": True}
        wait_for(editor, "ready")
        editor.answer(improve(editor, uri, 1), 120)
        [asked] = editor.received("workspace/applyEdit")
        [note] = asked["edit"]["changeAnnotations"].values()
        assert note["needsConfirmation"]
        assert all(words in note["label"] for words in ("the model's", "may change behaviour"))
        assert '"w", encoding=' in applied(SAVE, asked["edit"]["documentChanges"][0]["edits"][1:])

        form = editor.open("untitled:b", FORM)
        named(actions(editor, form, 1, 10), "improve private-access with the model")
        request = improve(editor, form, 1)
        begun = editor.until(lambda: editor.received("$/progress")[2:])[0]
        editor.notify("window/workDoneProgress/cancel", {"token": begun["token"]})
        told = len(messages(editor))
        editor.answer(request)
        assert (len(messages(editor)), len(editor.received("workspace/applyEdit"))) == (told, 1)

        private = editor.open((tmp_path / "private.py").as_uri(), FORM)
        assert not any("model" in it["title"] for it in actions(editor, private, 1, 10))
        editor.answer(improve(editor, private, 1))
        assert "burnish.suggestions.exclude" in messages(editor)[-1]
        assert len(editor.received("$/progress")) == 4


def test_with_no_preview_the_user_is_asked_and_a_deletion_is_never_offered(stand_in, start_server):  # noqa: F811
    url, routes, _ = stand_in
    routes["/v1/completions"] = {"choices": [{"text": "pass\n\nx"}]}
    start_server(f"{url}#two")
    with Editor(None, ON, {"workspace": {"applyEdit": True}}) as editor:
        uri = editor.open("untitled:a", FORM)
        editor.answers["workspace/applyEdit"] = {"applied": True}
        wait_for(editor, "ready")
        editor.answer(improve(editor, uri, 1))
        assert "rewrites passed the check" in messages(editor)[-1]
        routes["/v1/completions"] = {"choices": [{"text": "form.count += 1\n\nx"}]}
        for answer, count in ((None, 0), ({"title": "Apply"}, 1)):
            editor.answers["window/showMessageRequest"] = answer
            editor.answer(improve(editor, uri, 1))
            assert len(editor.received("workspace/applyEdit")) == count
        assert "form.count += 1" in editor.received("window/showMessageRequest")[0]["message"]


def test_a_fill_in_model_is_asked_in_its_own_format(tiny_qwen_gguf):
    with Engine(tiny_qwen_gguf) as engine:
        prompts, predict = [], engine.predict
        engine.predict = lambda tokens, *guess: prompts.append(tokens) or predict(tokens, *guess)
        assert "x = f(y)" not in rewrites(engine, "# After\n", "x = f(y)", range(1), 2)
        assert prompts[0][-1] == engine.vocabulary.special["<|fim_middle|>"]
        with pytest.raises(BurnishError, match="too long"):
            rewrites(engine, "# After\n", "x = f(y)\n" * 2000, range(1), 2)
