"""Names that are undefined, replaced or shared by mistake. Ruff reports these."""

from burnish.quality.model.rule import Rule

UNDEFINED_NAME = Rule(
    "undefined-name",
    "reliability",
    "medium",
    457,
    what="name that is not defined",
    why="The line raises NameError when it runs.",
    bad="def mean(values):\n    return statistics.mean(values)\n",
    good="""\
import statistics


def mean(values):
    return statistics.mean(values)
""",
    codes=("F821", "F822", "F823"),
    needs_whole="brackets",
    about_a_name=True,
    counted="each message",
    type_error=True,
    breaks_tests=True,
)

REDEFINITION = Rule(
    "redefinition",
    "reliability",
    "low",
    1109,
    what="definition that replaces an unused one",
    why="The first definition is lost without a word. A test that is named twice runs once.",
    bad="""\
def width(box):
    return box.right - box.left


def width(box):
    return box.bottom - box.top
""",
    good="""\
def width(box):
    return box.right - box.left


def height(box):
    return box.bottom - box.top
""",
    codes=("F811", "F402", "PIE794"),
    about_a_name=True,
    overlaps="unused-import",
    in_cells=False,
    type_error=True,
)

CAPTURED_LOOP_VARIABLE = Rule(
    "captured-loop-variable",
    "reliability",
    "medium",
    None,
    what="function that captures a loop variable",
    why="It reads the variable when it is called, so every function made in the loop sees "
    "the last value.",
    bad="""\
def scalers(factors):
    return [lambda value: value * factor for factor in factors]
""",
    good="""\
def scalers(factors):
    return [lambda value, factor=factor: value * factor for factor in factors]
""",
    codes=("B023",),
    counted="each message",
)

OVERWRITTEN_ITERABLE = Rule(
    "overwritten-iterable",
    "reliability",
    "low",
    1109,
    what="assignment that overwrites a name in use",
    why="The earlier value is gone, and code that still wants it gets the later one.",
    bad="""\
def show(rows):
    for rows in rows:
        print(rows)
""",
    good="""\
def show(rows):
    for row in rows:
        print(row)
""",
    codes=("B020", "PLW0128"),
)

MUTABLE_DEFAULT = Rule(
    "mutable-default",
    "reliability",
    "medium",
    665,
    what="mutable default value",
    why="The default is made once, so what one call adds to it is there for the next.",
    bad="""\
def add(item, basket=[]):
    basket.append(item)
    return basket
""",
    good="def add(item, basket=()):\n    return [*basket, item]\n",
    codes=("B006", "B039", "RUF008"),
)

CALL_IN_DEFAULT = Rule(
    "call-in-default",
    "reliability",
    "medium",
    665,
    what="default that is computed only once",
    why="A time or a random value in a default is fixed when the module loads, not at each call.",
    bad="""\
import time


def stamp(event, when=time.time()):
    return event, when
""",
    good="""\
import time


def stamp(event, when=None):
    return event, time.time() if when is None else when
""",
    codes=("B008", "RUF009"),
    overlaps="mutable-default",
)

BAD_EXPORTS = Rule(
    "bad-exports",
    "reliability",
    "low",
    None,
    what="malformed `__all__`, or a module that imports itself",
    why="A star import of the module fails, or brings in the wrong names.",
    bad='__all__ = "VERSION"\nVERSION = "1.0"\n',
    good='__all__ = ["VERSION"]\nVERSION = "1.0"\n',
    codes=("PLE0604", "PLE0605", "PLW0406"),
)
