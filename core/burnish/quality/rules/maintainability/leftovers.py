"""Code that is left over or out of date. Ruff and ty report these."""

from burnish.quality.model.rule import Rule

NEEDLESS_HANDLER = Rule(
    "needless-handler",
    "maintainability",
    "low",
    1164,
    what="handler that changes nothing",
    why="It reads as error handling where there is none.",
    bad="""\
def parse(text):
    try:
        return int(text)
    except ValueError:
        raise
""",
    good="def parse(text):\n    return int(text)\n",
    codes=("TRY203", "B014", "B022"),
)

USELESS_STATEMENT = Rule(
    "useless-statement",
    "maintainability",
    "low",
    1164,
    what="statement or clause that changes nothing",
    why="The reader looks for a purpose that it does not have, or a misspelt name lies behind it.",
    bad='VOWELS = {"a", "e", "i", "o", "o"}\n',
    good='VOWELS = {"a", "e", "i", "o", "u"}\n',
    codes=("PLW0127", "PLW0120", "PLW0604", "B033"),
    needs_whole="block",
)

UNUSED_IMPORT = Rule(
    "unused-import",
    "maintainability",
    "low",
    1164,
    what="unused import",
    why="It slows start-up, and tells the reader of a dependency that is not there.",
    bad="""\
import os
import sys

print(sys.argv)
""",
    good="""\
import sys

print(sys.argv)
""",
    codes=("F401",),
    needs_whole="function",
    in_reexports=False,
)

UNUSED_VARIABLE = Rule(
    "unused-variable",
    "maintainability",
    "low",
    563,
    what="variable that is never read",
    why="Either the work is wasted, or the code reads another name by mistake.",
    bad="""\
def area(width, height):
    perimeter = 2 * (width + height)
    return width * height
""",
    good="def area(width, height):\n    return width * height\n",
    codes=("F841", "F842"),
    needs_whole="function",
)

COMMENTED_OUT_CODE = Rule(
    "commented-out-code",
    "maintainability",
    "low",
    1085,
    what="block of code that is commented out",
    why="Nothing checks it, so it goes stale, and the reader must guess whether it still "
    "matters. A single line is let pass, since it is often an example.",
    bad="""\
def total(prices):
    # discount = lookup(prices)
    # return sum(prices) - discount
    return sum(prices)
""",
    good="def total(prices):\n    return sum(prices)\n",
    codes=("ERA001",),
)

DEPRECATED_CALL = Rule(
    "deprecated-call",
    "maintainability",
    "info",
    477,
    what="use of something that is marked as deprecated",
    why="It warns today, and a later version will not have it.",
    bad="""\
import importlib.resources


def names(package):
    return list(importlib.resources.contents(package))
""",
    good="""\
import importlib.resources


def names(package):
    return [item.name for item in importlib.resources.files(package).iterdir()]
""",
    codes=("deprecated",),
    in_tests=False,
)
