"""The history replay's hunks and its typist's arithmetic, with no model."""

import subprocess

from bench.history.commits import Hunk, hunks, scratch_clone
from bench.history.typist import type_hunk

FOUR = "a = 1\nb = 2\nc = 3\nd = 4\n"


def test_a_hunk_is_typed_into_the_project_as_it_stood(tmp_path):
    git = ["git", "-C", tmp_path, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    old = {"a.py": "", "m.py": "top\nold\nend\n", "z.py": ""}
    for files in (old, {"a.py": "new", "m.py": f"top\n{FOUR}end\nlater\n", "z.py": "new"}):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", "."], check=True)
    with scratch_clone(tmp_path) as root:
        [hunk] = hunks(root, cut=10, lines=100)
        assert (hunk.before, hunk.added, hunk.after) == ("top\n", FOUR.rstrip(), "\nend\n")
        assert [(root / name).read_text() for name in old] == ["new", "top\n\nend\n", ""]


def test_only_a_whole_match_saves_and_a_miss_counts_once():
    shown = {4: "total", 9: " = price(", 10: "= price(", 18: "\n    return"}
    hunk = Hunk("", None, "", "    total = cost()\n    return total", "")
    tally = type_hunk(hunk, shown.get, lambda *_: None)
    assert (tally.shown, tally.right, tally.saved, tally.wrong) == (3, 2, 4 + 6, 9)
    assert tally.characters == len("total = cost()\nreturn total")
