import json
from pathlib import PurePath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.errors import BurnishError
from burnish.project.content import Content
from burnish.project.fixing import fix
from burnish.project.ipynb import code_cells, with_code
from burnish.project.judging import judge
from burnish.project.notebook import join_cells
from burnish.project.sources import parse_source
from burnish.quality.model.options import Options
from tests.score.project import notebook

PROSE = {"cell_type": "markdown", "metadata": {}, "source": ['Say "source": eval(x)']}


def content(text):
    return Content("study.ipynb", text.encode(), Options())


def report_of(*cells):
    return judge([content(notebook(*cells))])[0].report


@pytest.mark.parametrize(
    "cells",
    [
        ("%time 1", "import os", "os.sep"),
        (
            "%matplotlib inline\n!pip install \\\n    rich",
            "print?",
            "?print",
            "pip install -q rich",
        ),
        ("files = !ls\nfor name in files:\n    !wc {name} $HOME | awk '{print $1}'",),
        ("def show(folder):\n    where = folder / 'a'\n    !ls $where",),
        ("%%bash\necho 'it's' (", "%%writefile a.py\neval(x", "# Slow.\n%%time\nsize = 1", "size"),
        ("import math", "%timeit -n 10 -r3 math.sqrt(2)", "took = %timeit -o len('a')", "took"),
        ("import math", "%lprun -f math.sqrt math.sqrt(2)"),
        ("%%capture output\nprint(1)", "output.show()"),
        ("%run setup.py", "print(from_setup)"),
        (
            "import asyncio",
            "await asyncio.sleep(1)",
            "async with asyncio.timeout(1):\n    print(1)",
        ),
        ("display(1)\nget_ipython().system('ls')", "1 + 1;", "[1,\n 2]", ""),
        ("print(1)", "from __future__ import annotations\nprint(2)"),
        ("%pwd\nsize = (len('ab')\n  %len('abc'))\nsame = (size\n  != 2)\n%pwd",),
        ("  size = 1\n  print(size)", "ls", "cd ..", "size = 2\r\n%pwd\r\n"),
        (),
    ],
)
def test_what_ipython_runs_is_clean(cells):
    report = report_of(*cells)
    assert (report.error, report.findings, report.score) == (None, [], 100)


def test_python_that_looks_like_a_magic_is_kept():
    cell = 'text = """\n!ls\n%time x\n"""\nrun = 1\nenv = run \\\n  %cd\nrun if run else cat  # a?'
    assert join_cells([cell]).source == cell + "\n"


def test_a_finding_is_placed_in_its_cell_and_in_the_file():
    cells = ("!ls\ntext = input()", PROSE, "print(1)\nname = 'é'; eval(text)", "%time eval(text)")
    findings = report_of(*cells).findings
    places = [(f.cell, f.line, f.column, f.end_column) for f in findings]
    assert places == [(3, 2, 13, 23), (4, 1, 7, 17)]
    lines = notebook(*cells).split("\n")
    assert ["eval(text)" in lines[finding.file_line - 1] for finding in findings] == [True, True]


def test_a_syntax_error_names_its_cell():
    report = report_of("%pwd", PROSE, "size = 1\nsize = = 2")
    assert report.score is None
    assert "line 2 of cell 3" in report.error


def test_a_name_that_nothing_supplies_is_still_undefined():
    assert [f.rule for f in report_of("%pwd", "print(missing)").findings] == ["undefined-name"]


@pytest.mark.parametrize("layout", [{}, {"indent": None}, {"indent": "\t", "ensure_ascii": True}])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_fix_changes_only_the_code(layout, newline):
    def saved(*cells):
        return "\ufeff" + notebook(PROSE, *cells, **layout).replace("\n", newline)

    before = saved("%pwd\nimport os\nimport sys\nprint('é')", "import re", "%time sys.exit()")
    after = saved("%pwd\nimport sys\nprint('é')", "", "%time sys.exit()")
    assert fix([content(before)], {}, False) == [after.encode()]


@pytest.mark.slow
def test_outputs_do_not_count_toward_the_limit_and_code_does():
    picture = {"cell_type": "code", "source": "size = 1", "outputs": [{"png": "A" * 3_000_000}]}
    assert report_of(picture).score == 100
    assert "2 MB" in report_of("size = 1\n" * 300_000).error


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        '{"worksheets": []}',
        '{"cells": [1]}',
        notebook({"cell_type": "code"}),
        notebook({"cell_type": "Code", "source": "eval(x)"}),
    ],
)
def test_a_damaged_notebook_is_refused(text):
    with pytest.raises(BurnishError, match="Jupyter"):
        parse_source(text.encode(), PurePath("a.ipynb"))


def test_a_notebook_in_another_language_gets_no_score():
    document = json.loads(notebook("x <- 1")) | {"metadata": {"kernelspec": {"language": "R"}}}
    report = judge([content(json.dumps(document))])[0].report
    assert (report.score, report.findings) == (None, [])
    assert "is in R" in report.error


PIECES = [*"\n\n\r\f\\'\"()[]#%!?= \tx:é\0\ud800", "'''", "%time ", "%%time", "%%sh", "x = "]
CELLS = st.lists(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), max_size=3)


@given(CELLS)
def test_every_line_of_any_cells_maps_back(cells):
    joined = join_cells(cells)
    places = {joined.locate(line + 1) for line in range(joined.source.count("\n"))}
    assert places == {
        (index, line + 1)
        for index, cell in enumerate(cells or [""])
        for line in range(cell.replace("\r\n", "\n").replace("\r", "\n").count("\n") + 1)
    }


@given(CELLS)
def test_any_code_can_be_written_back(codes):
    text = notebook(*["old = 'é'\nold"] * len(codes), PROSE)
    rewritten = with_code(text, code_cells(text), codes)
    assert [cell.code for cell in code_cells(rewritten)] == codes
