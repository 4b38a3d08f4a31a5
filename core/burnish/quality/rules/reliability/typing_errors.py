"""Errors of types and classes. Ruff and ty report these within one file."""

from burnish.quality.model.rule import Rule

WRONG_ARGUMENTS = Rule(
    "wrong-arguments",
    "reliability",
    "medium",
    685,
    what="call that does not match the signature",
    why="It raises TypeError when it runs.",
    bad="""\
def area(width, height):
    return width * height


print(area(3))
""",
    good="""\
def area(width, height):
    return width * height


print(area(3, 4))
""",
    codes=(
        *("missing-argument", "too-many-positional-arguments", "unknown-argument"),
        *("parameter-already-assigned", "positional-only-parameter-as-kwarg"),
        "PLE1132",
    ),
    keeps_codes=True,
    in_tests=False,
    needs_whole="brackets",
)

WRONG_TYPE = Rule(
    "wrong-type",
    "reliability",
    "low",
    704,
    what="value of another type than is declared",
    why="Either the value or the annotation is wrong, and code that trusts the annotation fails.",
    bad="def count(text: str) -> int:\n    return text.strip()\n",
    good="def count(text: str) -> int:\n    return len(text.strip())\n",
    codes=("invalid-argument-type", "invalid-explicit-return", "invalid-assignment"),
    in_tests=False,
    overlaps="possible-none",
)

MISSING_RETURN = Rule(
    "missing-return",
    "reliability",
    "low",
    394,
    what="path that returns None against the annotation",
    why="Callers are told that they get a value, and on one path they do not.",
    bad="def announce(name: str) -> str:\n    print(name.title())\n",
    good="def announce(name: str) -> None:\n    print(name.title())\n",
    codes=("invalid-implicit-return",),
    in_tests=False,
    needs_whole="function",
)

UNKNOWN_ATTRIBUTE = Rule(
    "unknown-attribute",
    "reliability",
    "medium",
    None,
    what="attribute that the type does not have",
    why="It raises AttributeError when it runs.",
    bad="""\
import json

print(json.parse("[]"))
""",
    good="""\
import json

print(json.loads("[]"))
""",
    codes=("missing-attribute",),
    keeps_codes=True,
    in_tests=False,
    about_a_name=True,
    overlaps="possible-none",
    counted="each message",
)

UNSUPPORTED_OPERATION = Rule(
    "unsupported-operation",
    "reliability",
    "medium",
    704,
    what="operation that the type does not support",
    why="It raises TypeError when it runs.",
    bad='def label(count: int) -> str:\n    return "items: " + count\n',
    good='def label(count: int) -> str:\n    return f"items: {count}"\n',
    codes=(
        *("unsupported-operator", "not-callable", "not-iterable", "not-subscriptable"),
        *("invalid-await", "invalid-context-manager", "abstract-class-instantiation"),
    ),
    in_tests=False,
    overlaps="possible-none",
)

BAD_INDEX = Rule(
    "bad-index",
    "reliability",
    "medium",
    129,
    what="index or key that cannot exist",
    why="It raises IndexError, KeyError or TypeError when it runs.",
    bad="def height(size: tuple[int, int]) -> int:\n    return size[2]\n",
    good="def height(size: tuple[int, int]) -> int:\n    return size[1]\n",
    codes=(
        *("index-out-of-bounds", "zero-stepsize-in-slice", "invalid-typed-dict-key"),
        *("PLE0643", "RUF016"),
    ),
    in_tests=False,
    overlaps="possible-none",
)

DIVISION_BY_ZERO = Rule(
    "division-by-zero",
    "reliability",
    "medium",
    369,
    what="division by a value that is always zero",
    why="It raises ZeroDivisionError when it runs.",
    bad="""\
def share(total: int) -> float:
    people = 0
    return total / people
""",
    good="""\
def share(total: int) -> float:
    people = 4
    return total / people
""",
    codes=("division-by-zero",),
    in_tests=False,
)

BROKEN_SPECIAL_METHOD = Rule(
    "broken-special-method",
    "reliability",
    "medium",
    573,
    what="special method that breaks its protocol",
    why="Python calls it with fixed arguments and checks what it returns, so the operation "
    "raises TypeError.",
    bad="""\
class Basket:
    def __len__(self):
        return "three"
""",
    good="""\
class Basket:
    def __len__(self):
        return 3
""",
    codes=(
        *("PLE0100", "PLE0101", "PLE0302", "PLE0303", "PLE0304", "PLE0305"),
        *("PLE0307", "PLE0308", "PLE0309", "PLR0206", "PLW0245"),
    ),
    in_tests=False,
)

BROKEN_CLASS = Rule(
    "broken-class",
    "reliability",
    "medium",
    573,
    what="class that cannot be defined or used as written",
    why="Python raises TypeError when the module loads, or the class misbehaves at first use.",
    bad="""\
from dataclasses import dataclass


@dataclass
class Item:
    count: int = 1
    name: str
""",
    good="""\
from dataclasses import dataclass


@dataclass
class Item:
    name: str
    count: int = 1
""",
    codes=(
        *("PLE0241", "PLE1519", "RUF049", "inconsistent-mro"),
        *("invalid-dataclass-field-order", "invalid-frozen-dataclass-subclass"),
    ),
    in_tests=False,
)
