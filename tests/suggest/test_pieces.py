import subprocess

import pytest

from burnish.context.excerpts import Neighbours
from burnish.context.pieces import choose_pieces
from burnish.project.privacy import Exclusions
from burnish.prompt.context import Context

TOTAL = "def total(orders):\n    for order in orders:\n        amount += order.price\n"
LOOP = "def weight(orders):\n    for order in orders:\n        "


def chosen(root, prefix, suffix="", *, buffers=None, globs=()):
    neighbours = Neighbours(Exclusions(globs, [root]), buffers or {})
    found = choose_pieces(Context("main.py", prefix, suffix), root / "main.py", neighbours)
    return [(piece.text, file and file.name) for piece, file in found]


def commit(root, **files):
    for name, text in files.items():
        (root / f"{name}.py").write_bytes(text.encode())
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run(["git", "-C", root, *who, *command], check=True, capture_output=True)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_lines_that_are_being_replaced_come_before_other_edits(tmp_path, line_end):
    commit(tmp_path, main=TOTAL.replace("\n", line_end), rates="A = 1\n", same="B = 1\n")
    (tmp_path / "rates.py").write_text("A = 1\nSAVED = 2\n")
    prefix = TOTAL.partition("amount")[0]
    replaced = ("        amount += order.price", None)
    assert chosen(tmp_path, prefix, "\n") == [replaced, ("SAVED = 2", "rates.py")]
    buffers = {tmp_path / "same.py": "B = 1\nUNSAVED = 3\n"}
    assert chosen(tmp_path, TOTAL, buffers=buffers) == [
        ("UNSAVED = 3", "same.py"),
        ("SAVED = 2", "rates.py"),
    ]


def test_no_piece_comes_from_a_file_that_is_left_out_or_holds_a_secret(tmp_path):
    (tmp_path / ".gitignore").write_text("ignored.py\n")
    commit(tmp_path, main='password = "hunter2-Xk29"\n')
    for name in ("ignored", "excluded"):
        (tmp_path / f"{name}.py").write_text(TOTAL)
    (tmp_path / "keys.py").write_text(TOTAL + 'password = "hunter2-Xk29"\n')
    buffers = {tmp_path / "ignored.py": TOTAL}
    assert chosen(tmp_path, LOOP, globs=("excluded.py",), buffers=buffers) == []
    assert chosen(tmp_path, LOOP) == [(TOTAL.strip(), "excluded.py")]


def test_no_piece_comes_from_outside_the_workspace(tmp_path):
    commit(tmp_path, sums=TOTAL)
    inside = tmp_path / "inside"
    inside.mkdir()
    (tmp_path / "new.py").write_text(TOTAL)
    assert chosen(inside, LOOP) == []
