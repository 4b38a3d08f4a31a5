"""The fix for a function that returns None without saying so."""

import ast
import re

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.control import RETURNS
from burnish.quality.semantic.names import is_optional
from burnish.quality.semantic.tree import is_none, ladder


@fixes(RETURNS)
def _return_none(site: FixSite) -> Fixes:
    """Not after a row of `elif`s, or against an annotation: there a case was forgotten."""
    function = need(site.scope.function)
    last = function.body[-1]
    says_so = any(it.value is None or is_none(it.value) for it in site.tree.all(ast.Return))
    is_meant = is_optional(function.returns) or (says_so and not function.returns)
    is_ladder = isinstance(last, ast.If) and len(ladder(last)) > 1
    need(is_meant or not (function.returns or is_ladder))
    margin, line, lines = site.margin(last), last.end_lineno or 0, site.file.source.lines
    while line < len(lines) and re.match(rf"{margin}\s+#", lines[line]):
        line += 1
    end = len(lines[line - 1]) + 1
    edit = Edit(line, end, line, end, f"\n{margin}return None")
    yield site.fix("Return None explicitly", edit, safe=is_meant)
