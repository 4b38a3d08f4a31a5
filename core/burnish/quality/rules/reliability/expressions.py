"""Expressions that do not mean what they seem to. Ruff and ty report these."""

from burnish.quality.model.rule import Rule

IDENTITY_COMPARISON = Rule(
    "identity-comparison",
    "reliability",
    "medium",
    597,
    what="comparison with the wrong operator",
    why="`is` with a literal depends on how the interpreter shares objects, and NaN equals "
    "nothing.",
    bad='def is_open(status):\n    return status is "open"\n',
    good='def is_open(status):\n    return status == "open"\n',
    codes=("F632", "PLW0177"),
    breaks_tests=True,
)

LOOSE_COMPARISON = Rule(
    "loose-comparison",
    "reliability",
    "info",
    1025,
    what="`==` with None or between types",
    why="An object may define `==` as it likes, and a subclass is not equal to its base.",
    bad="def is_missing(value):\n    return value == None\n",
    good="def is_missing(value):\n    return value is None\n",
    codes=("E711", "E721"),
    in_tests=False,
)

POINTLESS_COMPARISON = Rule(
    "pointless-comparison",
    "reliability",
    "medium",
    571,
    what="condition whose outcome is fixed",
    why="One branch is never taken, so the condition is not the one that was meant.",
    bad="""\
def is_yes(answer):
    if answer == "y" or "yes":
        return "accepted"
    return "declined"
""",
    good="""\
def is_yes(answer):
    if answer in ("y", "yes"):
        return "accepted"
    return "declined"
""",
    codes=(
        *("F634", "SIM220", "SIM221", "SIM222", "RUF034", "RUF060", "PLR0133"),
        "truthiness-test-of-callable",
    ),
    in_tests=False,
)

USELESS_EXPRESSION = Rule(
    "useless-expression",
    "reliability",
    "low",
    482,
    what="expression whose value is thrown away",
    why="It does nothing. An `=`, a `return` or the brackets of a call are probably missing.",
    bad="def reset(counter):\n    counter.value == 0\n",
    good="def reset(counter):\n    counter.value = 0\n",
    codes=("B015", "B018", "B002", "B032"),
    in_tests=False,
    needs_whole="brackets",
    in_cells=False,
)

REPEATED_KEY = Rule(
    "repeated-key",
    "reliability",
    "medium",
    462,
    what="key or enum value that is given twice",
    why="Only one of the entries survives.",
    bad='LIMITS = {"read": 10, "write": 5, "read": 1}\n',
    good='LIMITS = {"read": 10, "write": 5, "delete": 1}\n',
    codes=("F601", "F602", "B035", "PIE796"),
    counted="once",
    breaks_tests=True,
)

BAD_FORMAT = Rule(
    "bad-format",
    "reliability",
    "medium",
    628,
    what="format string that does not match its values",
    why="Formatting raises an error, or leaves a value out.",
    bad='def label(name):\n    return "%s (%d)" % (name,)\n',
    good='def label(name, count):\n    return "%s (%d)" % (name, count)\n',
    codes=(
        *("F501", "F502", "F503", "F504", "F505", "F506", "F507", "F508", "F509"),
        *("F521", "F522", "F523", "F524", "F525", "PLE1300", "PLE1307"),
    ),
    needs_whole="brackets",
    overlaps="wrong-arguments",
    breaks_tests=True,
)

MISSING_F_PREFIX = Rule(
    "missing-f-prefix",
    "reliability",
    "low",
    None,
    what="string with placeholders but no `f`",
    why="The braces are shown as they are, in place of the values.",
    bad='def greet(name):\n    print("Hello, {name}")\n',
    good='def greet(name):\n    print(f"Hello, {name}")\n',
    codes=("RUF027",),
    in_tests=False,
)

INVALID_ESCAPE = Rule(
    "invalid-escape",
    "reliability",
    "low",
    None,
    what="backslash that starts no escape",
    why="Python warns of it now and is to refuse it later.",
    bad='PATTERN = "\\d+"\n',
    good='PATTERN = r"\\d+"\n',
    codes=("W605",),
)

MISUSED_CALL = Rule(
    "misused-call",
    "reliability",
    "medium",
    628,
    what="library call that does not do what it seems to",
    why="It runs without complaint or fails late: `strip` takes a set of characters, the "
    "fourth argument of `re.sub` is a count, and `Decimal(0.1)` is not a tenth.",
    bad='def host(address):\n    return address.lstrip("www.")\n',
    good='def host(address):\n    return address.removeprefix("www.")\n',
    codes=(
        *("B003", "B005", "B031", "B034", "PLE1310", "PLE1507", "PLW1501"),
        *("PLW1507", "PLW2101", "RUF026", "RUF032", "RUF064"),
    ),
)

UNCHECKED_ZIP = Rule(
    "unchecked-zip",
    "reliability",
    "info",
    130,
    what="`zip` of arguments that may differ in length",
    why="The longer one is cut short without a word, so a caller's mistake loses data.",
    bad="def by_name(names, prices):\n    return dict(zip(names, prices))\n",
    good="def by_name(names, prices):\n    return dict(zip(names, prices, strict=True))\n",
    codes=("B905",),
    in_tests=False,
)

NAIVE_DATETIME = Rule(
    "naive-datetime",
    "reliability",
    "info",
    None,
    what="time with no time zone",
    why="It means another moment on another machine, and cannot be compared with a time that "
    "has a zone.",
    bad="""\
from datetime import datetime

STARTED = datetime.utcnow()
""",
    good="""\
from datetime import UTC, datetime

STARTED = datetime.now(UTC)
""",
    codes=("DTZ002", "DTZ003", "DTZ004", "DTZ005", "DTZ006"),
    in_tests=False,
)

UNSPECIFIED_ENCODING = Rule(
    "unspecified-encoding",
    "reliability",
    "info",
    172,
    what="text file opened with no encoding",
    why="The encoding then depends on the machine, so a file that one writes another cannot read.",
    bad="""\
def save(path, text):
    with open(path, "w") as file:
        file.write(text)
""",
    good="""\
def save(path, text):
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)
""",
    codes=("PLW1514",),
    in_tests=False,
)

AWAIT_OUTSIDE_ASYNC = Rule(
    "await-outside-async",
    "reliability",
    "medium",
    None,
    what="`await` outside an async function",
    why="Only a notebook or the asyncio prompt accepts it; Python refuses the file.",
    bad="def fetch(client):\n    return await client.read()\n",
    good="async def fetch(client):\n    return await client.read()\n",
    codes=("PLE1142",),
    in_cells=False,
    breaks_tests=True,
)
