"""A project in memory, and a user who edits it key by key."""

import re
from textwrap import dedent

from burnish.index.project import Index
from burnish.index.summary import UNREAD
from burnish.next_edit.intent import TypedEdit
from burnish.next_edit.predictor import Predictor
from burnish.quality.linter.summarising import index_text
from burnish.quality.model.naming import is_test_file

# «old→new» is typed by the user, in the order of the files. ⟦old→new⟧ is made by Tab.
MARK = re.compile(r"([«⟦])([^«⟦]*?)→(.*?)[»⟧]", re.DOTALL)


class Keyboard:
    def __init__(self, **files):
        self.disk = {f"{name}.py": dedent(text) for name, text in files.items()}
        self.texts = dict(self.disk)
        self.index = Index(
            {it: UNREAD if is_test_file(it) else index_text(text) for it, text in self.disk.items()}
        )
        self.predictor = Predictor(self)

    def text(self, file):
        return self.texts[file]

    def saved(self, file):
        return self.disk[file]

    def beside(self, _edit):
        return [(it, it) for it in self.texts]

    def put(self, file, text):
        before, self.texts[file] = self.texts[file], text
        self.predictor.changed(TypedEdit(file, file, self.index, before, text))
        return self.predictor.next_edit()

    def type(self, file, start, old, new):
        """Backspace over `old`, and write `new`. A next edit is asked for after each key."""
        head, tail = self.texts[file][:start], self.texts[file][start + len(old) :]
        states = [old[:n] for n in reversed(range(len(old)))]
        for state in states + [new[: n + 1] for n in range(len(new))]:
            offer = self.put(file, head + state + tail)
        return offer

    def retype(self, file, old, new):
        return self.type(file, self.texts[file].index(old), old, new)

    def tab_through(self):
        while offer := self.predictor.next_edit():
            self.put(offer.file, offer.result)


def check(**marked):
    """Type what is marked as typed, press Tab until nothing is offered, and compare all files."""
    marked = {name: dedent(text) for name, text in marked.items()}
    keyboard = Keyboard(**{name: MARK.sub(r"\2", text) for name, text in marked.items()})
    for name, text in marked.items():
        for found in (it for it in MARK.finditer(text) if it[1] == "«"):
            above = MARK.sub(lambda it: it[3 if it[1] == "«" else 2], text[: found.start()])
            keyboard.type(f"{name}.py", len(above), found[2], found[3])
    keyboard.tab_through()
    assert keyboard.texts == {f"{name}.py": MARK.sub(r"\3", text) for name, text in marked.items()}
