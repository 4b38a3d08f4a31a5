"""The fix for a pattern that a request chooses."""

from burnish.index.summary import Danger, Trust
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.injection import PATTERN
from burnish.quality.semantic.taint.trust import trust_of
from burnish.quality.semantic.templates import template_of


@fixes(PATTERN)
def _literally(site: FixSite) -> Fixes:
    pattern = need(site.call.argument(0, "pattern"))
    escape, built = site.imported("re.escape"), site.scope.follow(pattern)
    holes = template_of(site.scope, built).placeholders
    parts = [pattern] if holes == (built,) else holes
    exposed = (it for it in parts if trust_of(site.scope, it, Danger.PATTERN) is Trust.OUTSIDE)
    edits = (site.replace(it, f"{escape}({site.text(it)})") for it in exposed)
    yield site.fix("Match the request's text literally", *edits)
