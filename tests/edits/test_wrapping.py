"""Breaking a line never changes what it means."""

import ast
from pathlib import Path

import burnish.project.notebook
from burnish.quality.edits.subject import EditContext, Subject
from burnish.quality.fixes.applying import apply_edits
from burnish.quality.fixes.wrapping import wrapped
from burnish.quality.model.finding import Edit, Fix
from burnish.quality.model.style import Style

TRICKY = """picked = dict(
    first = choose(apples_and_pears) or pick(plums),
    second=one
    if is_ripe(apples_and_pears) or is_ripe(plums)
    and fresh else other,
)
cell = table[rows_of_the_table_that_are_wanted_here,]
"""


def test_each_line_that_grows_and_is_broken_parses_as_before():
    text = TRICKY + Path(burnish.project.notebook.__file__).read_text("utf-8")
    file = Subject(text, EditContext(style=Style(line_length=45))).file
    tree, broken = ast.dump(file.module.tree), 0
    for number, line in enumerate(file.source.lines[:90], 1):
        if len(line) > 45 and number not in file.lines_in_strings and '"""' not in line:
            end = len(line) + 1
            if fix := wrapped(Fix("", (Edit(number, end, number, end, "  # é"),)), file):
                broken += 1
                assert ast.dump(ast.parse(apply_edits(text, fix.edits))) == tree, line
    assert broken > 10
