"""`--fix` on files: what other modules use stays, and only the edited bytes change."""

import os
import resource
import signal
import subprocess
import sys

import pytest

from burnish.system.files import rewrite
from tests.faults.damage import full_disk, linux_only
from tests.score.project import BURNISH, burnish_score, notebook, write

pytestmark = pytest.mark.slow

EXPORTER = "from fractions import Fraction\nimport textwrap\n"
UNUSED = "import textwrap\nprint(1)\n"


@pytest.mark.parametrize(
    ("user", "text"),
    [
        ("src/shop/cart.py", "from .numbers_ import (\n    Fraction,\n)\nprint(Fraction)\n"),
        ("tests/test_cart.py", "from shop import numbers_ as n\nprint(n.Fraction)\n"),
        ("tests/test_cart.py", "print(patch('shop.numbers_.Fraction'))\n"),
        ("build/plugin.py", "print(getattr(load(), 'Fraction'))\n"),
        ("study.ipynb", notebook("from shop.numbers_ import Fraction\nFraction(1)")),
        ("setup.cfg", "[options.entry_points]\nnumber = shop.numbers_:Fraction\n"),
        ("src/fractions.py", "print('not the standard one')\n"),
    ],
)
def test_a_name_that_another_file_uses_stays(tmp_path, user, text):
    exporter = "src/shop/numbers_.py"
    settings = {"pyproject.toml": "", ".gitignore": "build/", "src/shop/__init__.py": ""}
    write(tmp_path, settings | {exporter: EXPORTER, user: text})
    named = "." if user.endswith(".cfg") else exporter
    assert burnish_score(tmp_path, "--fix", named).returncode == 0
    assert (tmp_path / exporter).read_text() == "from fractions import Fraction\n"


def test_a_module_that_is_star_imported_keeps_every_import(tmp_path):
    write(tmp_path, {"base.py": EXPORTER, "user.py": "from base import *\n"})
    burnish_score(tmp_path, "--fix")
    assert (tmp_path / "base.py").read_text() == EXPORTER


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("named", [".", "link.py"])
def test_no_file_outside_the_folder_is_written(tmp_path, link, named):
    write(tmp_path, {"outside.py": UNUSED, "project/inside.py": UNUSED})
    link(tmp_path / "outside.py", tmp_path / "project/link.py")
    done = burnish_score(tmp_path / "project", "--fix", named)
    assert (tmp_path / "outside.py").read_text() == UNUSED
    assert (tmp_path / "project/link.py").samefile(tmp_path / "outside.py")
    assert "link.py was not fixed: it " in done.stderr


@linux_only
def test_hard_links_extended_attributes_and_untouched_bytes_are_kept(tmp_path):
    # The bytes 87 90 and 81 e0 are the same character.
    odd = b"# coding: cp932\n%sprint('\x87\x90', %s, '\xfa\x5b')\n"
    before, after = odd % (b"import os\n", b"list(sorted('a'))"), odd % (b"", b"sorted('a')")
    write(tmp_path, {"one.py": UNUSED, "tagged.py": UNUSED, "japanese.py": before})
    os.link(tmp_path / "one.py", tmp_path / "two.py")
    os.setxattr(tmp_path / "tagged.py", "user.origin", b"mail")
    assert burnish_score(tmp_path, "--fix").returncode == 0
    assert (tmp_path / "one.py").samefile(tmp_path / "two.py")
    assert {(tmp_path / name).read_text() for name in ("two.py", "tagged.py")} == {"print(1)\n"}
    assert os.getxattr(tmp_path / "tagged.py", "user.origin") == b"mail"
    assert (tmp_path / "japanese.py").read_bytes() == after


def test_a_comment_does_not_become_the_coding_line(tmp_path):
    text = "import os\nimport re\n# coding: latin-1\nprint('é')\n"
    write(tmp_path, {"a.py": text})
    assert "a.py was not fixed" in burnish_score(tmp_path, "--fix").stderr
    assert (tmp_path / "a.py").read_text() == text


@linux_only
@pytest.mark.parametrize("links", [0, 1])
@pytest.mark.parametrize("new", [b"x" * 50, b"x" * 500])
def test_a_full_disk_leaves_a_file_as_it_was(tmp_path, links, new):
    write(tmp_path, {"a.py": "old\n" * 25})
    if links:
        os.link(tmp_path / "a.py", tmp_path / "b.py")
    with pytest.raises(OSError, match=r"a\.py"), full_disk(room=20):
        rewrite(tmp_path / "a.py", new)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old\n" * 25] * (1 + links)


@linux_only
def test_a_report_that_finds_no_room_leaves_the_last_one(tmp_path):
    write(tmp_path, {"a.py": UNUSED, "report.html": "the last report"})
    done = subprocess.run(
        [BURNISH, "score", "--format", "html", "-o", "report.html"],
        cwd=tmp_path,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert (done.returncode, b"report.html" in done.stderr) == (2, True)
    assert (tmp_path / "report.html").read_text() == "the last report"


@linux_only
def test_a_fix_that_is_killed_leaves_no_draft(tmp_path):
    write(tmp_path, {"a.py": UNUSED})
    script = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)\n"
    script += "from burnish.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, "score", "--fix"], cwd=tmp_path)
    assert done.returncode == -signal.SIGKILL
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a.py": UNUSED}


@pytest.mark.parametrize(
    ("other", "stays"),
    [
        ("def load(response):\n    return response.json()\n", False),
        ("import shapes as old\nprint(old.json)\n", True),
        ("from unittest import mock\nmock.patch('shapes.json.loads')\n", True),
    ],
)
def test_an_attribute_keeps_a_standard_module_only_if_its_file_names_ours(tmp_path, other, stays):
    write(tmp_path, {"shapes.py": "import json\n", "other.py": other})
    burnish_score(tmp_path, "--fix")
    assert ("json" in (tmp_path / "shapes.py").read_text()) == stays


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("main.py", "from ops import (  # helpers (all)\n    X,\n    floor,\n)\nprint(X, floor)\n"),
        ("tool", "#!/usr/bin/env python\nfrom ops import floor\n"),
        ("main.py", "import ops as o\nfor name in input().split():\n    getattr(o, name)\n"),
        ("main.py", "import ops\nprint(vars(ops))\n"),
        (
            "ops.py",
            "from collections.abc import Sized\nimport collections\nprint(collections.abc)\n",
        ),
        ("ops.py", "from datetime import timedelta as TTL\n"),
    ],
)
def test_an_import_that_is_reached_in_a_roundabout_way_stays(tmp_path, name, text):
    files = {"ops.py": "from math import floor\n\nX = 1\n", name: text}
    write(tmp_path, files | {"plain.py": "import gzip\n# See the pdb docs.\n"})
    burnish_score(tmp_path, "--fix")
    assert (tmp_path / "ops.py").read_text() == files["ops.py"]
    assert "gzip" not in (tmp_path / "plain.py").read_text()
