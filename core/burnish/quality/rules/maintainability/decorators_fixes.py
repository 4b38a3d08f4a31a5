"""The fix for a wrapper that hides the function that it wraps."""

import re

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.maintainability.decorators import WRAPS


@fixes(WRAPS)
def _wraps(site: FixSite) -> Fixes:
    wrapped = re.findall(r"`(\w+)`", site.finding.message)[-1]
    function = need(site.scope.function)
    line = f"@{site.imported('functools.wraps')}({wrapped})\n{site.margin(function)}"
    start = site.span(function)[0]
    yield site.fix("Keep its name and docstring", site.between(start, start, line))
