"""Random users in the model editor. The test knows what each meant; the tracker sees only text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.outcomes.editor import Editor

pytestmark = pytest.mark.slow

names = st.sampled_from(["load", "item", "total", "größe", "items"])
expressions = st.recursive(
    names | st.sampled_from(['"a😀"', "10"]),
    lambda inner: (
        st.builds("{}({})".format, names, inner)
        | st.builds("[{}, {}]".format, inner, inner)
        | st.builds("{} + {}".format, inner, inner)
    ),
    max_leaves=3,
)
suggestions = st.builds("{}({})".format, names, expressions)
lines = st.lists(st.sampled_from(["", "a = 1", "a = 1", "load(item)", "# note"]), max_size=5)
INTENTS = ["accepted", "partial", "typed", "rejected", "undone", "unseen", "mined"]


def act(editor, intent, suggestion, other):
    """Do what gives this outcome, and return the text that then stands at the cursor."""
    if intent == "mined":
        for key in other:  # editors ask after every key
            editor.silence()
            editor.type(key)
        return other
    editor.offer(suggestion, read_for=0.1 if intent == "unseen" else 1)
    word = suggestion.partition("(")[0]
    if intent in ("accepted", "undone"):
        editor.tab()
    if intent == "undone":
        editor.undo()
    if intent == "partial":
        editor.insert(word)
    keys = {"accepted": "", "typed": suggestion, "partial": f".{other}"}.get(intent, f"-{other}")
    editor.type(keys)
    return {"accepted": suggestion, "partial": word + keys}.get(intent, keys)


def disturb(editor, kind):
    """An edit that is not at any suggestion's place."""
    if kind == "type above":
        editor.cursor = 0
        editor.type("b = [2]\n")
    elif kind == "type below":
        editor.cursor = len(editor.text)
        editor.type("load(item)\n")
    elif kind == "paste above":
        editor.splice(0, 0, "c = 1\nd = 2\n")
    elif kind == "delete a note":
        editor.set_text(editor.text.replace("# note\n", "", 1))
    else:
        editor.set_text("import os\n" + editor.text.replace("a = 1", "a=1") + "end = 0\n")


disturbances = st.lists(
    st.sampled_from(["type above", "type below", "paste above", "delete a note", "both ends"]),
    max_size=3,
)
places = st.tuples(st.sampled_from(INTENTS), suggestions, expressions, disturbances, lines)


@settings(max_examples=150)
@given(lines, st.lists(places, min_size=1, max_size=4), st.booleans())
def test_each_intent_is_told_apart_and_followed_to_its_last_edit(above, script, amend):
    text = "".join(f"{line}\n" for line in above)
    for number, (*_, below) in enumerate(script):
        text += "".join(f"{line}\n" for line in [f"v{number} = ", *below])
    editor = Editor("¦" + text)
    written = []
    for number, (intent, suggestion, other, kinds, _) in enumerate(script):
        editor.cursor = editor.text.index(f"v{number} = ") + len("v0 = ")
        written.append(act(editor, intent, suggestion, other))
        for kind in kinds:
            disturb(editor, kind)
    if amend:
        for number, old in enumerate(written):
            editor.cursor = editor.text.index(f"v{number} = ") + len("v0 = " + old)
            editor.type(" or 0")
    assert editor.verdicts() == [
        (intent, None if intent == "unseen" else text + " or 0" * amend)
        for (intent, *_), text in zip(script, written, strict=True)
    ]


scraps = st.text("ab ()\n:'", max_size=8)
events = st.one_of(
    st.tuples(st.just("splice"), st.integers(0, 40), st.integers(0, 12), scraps),
    st.tuples(st.just("offer"), scraps.filter(str.strip)),
    st.tuples(st.sampled_from(["tab", "command", "leave", "silence"])),
)


@settings(max_examples=300)
@given(scraps, st.lists(events, max_size=14))
def test_any_events_give_sound_records(start, script):
    editor = Editor(start + "¦")
    versions, offers, silences = [start], set(), set()
    for name, *arguments in script:
        if name == "splice":
            at = min(arguments[0], len(editor.text))
            editor.splice(at, at + arguments[1], arguments[2])
        elif name == "offer":
            offers.add(editor.offer(arguments[0]))
        elif name == "silence":
            silences.add(editor.offer(""))
        elif name == "leave":
            editor.tracker.left(editor.now)
        elif name == "command":
            editor.tracker.accepted("0")
        elif offers:
            editor.insert(editor.offered[0].suggestion)
        versions.append(editor.text)
    editor.verdicts()
    assert bool(editor.records.keys() - silences) == bool(offers)
    assert editor.records.keys() <= offers | silences
    for record in editor.records.values():
        assert (record.kept is None) == (record.outcome == "unseen")
        assert (record.outcome == "mined") == (record.id in silences and bool(record.kept))
        first_line = (record.kept or "").partition("\n")[0]
        assert any(first_line in version for version in versions)
        assert 0 <= (record.taken or 0) <= len(record.suggestion)
