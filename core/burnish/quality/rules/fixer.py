"""How a fix is written: a function that yields fixes for a finding, the best first.

It stands in a module beside its rule's, named as that is with `_fixes`, which is loaded only when
a fix is asked for. Each fix must pass the check in `quality/edits/`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Fix
from burnish.quality.model.rule import Rule

Fixes = Iterator[Fix]


@dataclass(frozen=True)
class Fixer:
    rule: Rule
    run: Callable[[FixSite], Fixes]


def fixes(rule: Rule) -> Callable[[Callable[[FixSite], Fixes]], Fixer]:
    """A rule may have several. `need` gives up on a form that one does not handle."""
    return lambda run: Fixer(rule, run)
