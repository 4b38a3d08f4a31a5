"""A rule, which carries its own manual page."""

from dataclasses import dataclass
from typing import Literal

from burnish.quality.model.finding import Dimension, Severity

Extent = Literal["brackets", "block", "function"]


@dataclass(frozen=True)
class Rule:
    """One kind of weakness, whichever analyzers see it.

    `id` is a kebab-case name. `what` is a short noun phrase ("request without a timeout"). `bad`
    and `good` are whole modules.
    """

    id: str
    dimension: Dimension
    severity: Severity
    cwe: int | None
    what: str
    why: str
    bad: str
    good: str
    # The ruff, bandit and ty checks that report it. Users may name the rule by any of them.
    codes: tuple[str, ...] = ()
    # Whether those still count beside a check of its own, which otherwise replaces them.
    keeps_codes: bool = False
    # Whether it applies in test files, in modules like `__init__.py`, and at a cell's top level.
    in_tests: bool = True
    in_reexports: bool = True
    in_cells: bool = True
    # Whether it keeps a test from running or checking. Any other finding there is at most low.
    breaks_tests: bool = False
    # How much of the code around a finding must be written, and parse, for it to be certain.
    needs_whole: Extent | None = None
    # Whether a line that does not parse may define or use the name that its message quotes.
    about_a_name: bool = False
    # The id of a rule that describes the same fault where both meet. The graver finding stays.
    overlaps: str | None = None
    # How often it counts in one function: a missing import is one fault, however often it shows.
    counted: Literal["each place", "each message", "once"] = "each place"
    # Whether `# type: ignore` silences it, as it does every rule with a code of ty's.
    type_error: bool = False
