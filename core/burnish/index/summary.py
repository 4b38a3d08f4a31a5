"""What the index holds of one module. It depends on that module's text alone.

Names are qualified as in `quality.semantic.names`. No literal of the source is kept.
"""

from enum import IntEnum
from typing import Literal, NamedTuple

# What the module itself defines, one dot of a relative import, and `super`, in a qualified name.
LOCAL = "<file>."
PACKAGE = "<package>"
SUPER = "<super>"
# Stands after a class, for what a framework makes of a request when a parameter has that type.
PARSED = "<parsed>"


class Trust(IntEnum):
    """From the most trusted to the least."""

    FIXED = 0
    OWN = 1  # The program's settings and state, and whatever was cleaned.
    UNKNOWN = 2  # Stored data, and what unknown code made of less trusted data.
    CALLER = 3  # A parameter that anyone may fill, a typed line, or another server's answer.
    OUTSIDE = 4  # A web request or a socket.


class Danger(IntEnum):
    """The kinds of sink, as bits. A cleaner counts for some of them."""

    CODE = 1 << 0
    SHELL = 1 << 1
    SQL = 1 << 2
    QUERY = 1 << 3  # LDAP and XPath.
    HTML = 1 << 4
    PATH = 1 << 5
    HOST = 1 << 6
    LINE = 1 << 7
    PATTERN = 1 << 8
    OTHER = 1 << 9
    # A sink may name these too. Data that is clean for any danger that it names does no harm.
    STATEMENT = 1 << 10  # As a whole SQL statement. Data written into one is reported there.
    PAGE = 1 << 11  # As a whole response that is meant as HTML, which JSON is not.
    IN_QUOTES = 1 << 12
    IN_DOUBLE_QUOTES = 1 << 13
    EVERY = (1 << 14) - 1
    KEY = 1 << 14  # Only a mapping's keys are used, so its values do no harm.


# What is asked of a call is not its result, but what it puts into its arguments.
CHANGED = 1 << 15
# Only one of the first items of a returned tuple is used, so the others do no harm.
PARTS = tuple(CHANGED << shift for shift in range(1, 7))
ANY_PART = sum(PARTS)


class Origin(NamedTuple):
    """One place that a value may come from.

    That is the result of the function's call number `call`, or a `parameter` (as
    "Class.method.name"), or else a source that `label` names. `cleaned` has the dangers that it is
    safe from. `checks` are calls that it passed, which may have checked it. `taken` has `KEY`,
    `CHANGED` or one of `PARTS` if only that much of it is used.
    """

    trust: Trust
    line: int = 0
    label: str = ""
    parameter: str = ""
    call: int = -1
    cleaned: int = 0
    checks: tuple[int, ...] = ()
    taken: int = 0


Origins = tuple[Origin, ...]


class CallSite(NamedTuple):
    """A call, or a read of an attribute. `name` is ".method" where the receiver is unknown.

    `spread` is what `*` and `**` pass, and None without them. If the callee is not the project's,
    its result holds the receiver's data if `carries`. By its name, it `cleans` its result of some
    dangers, and `refuses` some in its arguments.
    """

    name: str
    line: int
    receiver: Origins = ()
    args: tuple[Origins, ...] = ()
    keywords: tuple[tuple[str, Origins], ...] = ()
    spread: Origins | None = None
    cleans: int = 0
    carries: bool = False
    refuses: int = 0


class Parameter(NamedTuple):
    """`position` counts among the arguments of a call, so `self` has none."""

    name: str
    kind: Literal["receiver", "positional", "either", "keyword", "*", "**"]
    position: int | None = None
    optional: bool = False


class FunctionSummary(NamedTuple):
    """What a call gives and costs. `effect` is as in `effects.effect_of`."""

    is_async: bool = False
    returns: str = ""
    may_return_none: bool = False
    effect: str = ""
    scans: bool = False
    opens_fixed_file: bool = False


class IndexedFunction(NamedTuple):
    """A function, or the top level. A nested function shares `calls` with those around it.

    A `wrapped` one has a decorator or a second definition that may change how it is called.
    `result` names what it returns. `checks` has the dangers that it refuses in a parameter.
    It `inspects` if it does enough to be the cleaner or the check that its name says. `changed` is
    what it puts into its arguments. `always` names what each of its calls calls in turn.
    """

    calls: tuple[CallSite, ...]
    binding: Literal["static", "instance", "class", "property"] = "static"
    parameters: tuple[Parameter, ...] = ()
    wrapped: bool = False
    summary: FunctionSummary = FunctionSummary()
    result: str = ""
    returned: Origins = ()
    stored: tuple[tuple[str, Origins], ...] = ()
    checks: int = 0
    always: tuple[str, ...] = ()
    inspects: bool = False
    changed: Origins = ()


class IndexedClass(NamedTuple):
    """`members` has its attributes, each with the name of its value, or "".

    `known` says which of its members are sure to be listed: a framework's model gets more fields.
    `fields` are a dataclass's. `harmless` attributes are declared as numbers, dates or the like,
    and `nullable` ones as able to be None.
    """

    bases: tuple[str, ...]
    members: dict[str, str]
    known: Literal["all", "methods", "none"] = "all"
    fields: tuple[Parameter, ...] | None = None
    harmless: frozenset[str] = frozenset()
    nullable: frozenset[str] = frozenset()


class IndexedModule(NamedTuple):
    """`names` has its imports and variables, each with the name of its value, or "".

    `referenced` has the last names of what it uses other than by calling it, and `assigned` the
    attributes that it sets on objects other than `self`. It reads the `undefined` names, but
    binds them nowhere. Only a `complete` module lists all of its names.
    """

    names: dict[str, str]
    classes: dict[str, IndexedClass]
    functions: dict[str, IndexedFunction]
    stars: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    referenced: frozenset[str] = frozenset()
    assigned: frozenset[str] = frozenset()
    undefined: frozenset[str] = frozenset()
    complete: bool = False


UNREAD = IndexedModule({}, {}, {})
