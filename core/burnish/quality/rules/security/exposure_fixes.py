"""Fixes for a short token, and for a value that goes into an address as it is."""

import re

from burnish.index.summary import Danger, Trust
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.exposure import SHORT, UNENCODED
from burnish.quality.semantic.taint.trust import trust_of
from burnish.quality.semantic.templates import template_of

TOKEN_BYTES = "32"


@fixes(SHORT)
def _longer(site: FixSite) -> Fixes:
    size = need(site.call.argument(0, "nbytes"))
    yield site.fix(f"Use {TOKEN_BYTES} bytes", site.replace(size, TOKEN_BYTES))


@fixes(UNENCODED)
def _encode(site: FixSite) -> Fixes:
    template = template_of(site.scope, site.whole())
    values = [it for before, it in template.contexts() if re.search(r"[?&]\w+=$", before)]
    exposed = [
        it for it in values if trust_of(site.scope, it, Danger.HTML | Danger.LINE) >= Trust.CALLER
    ]
    quote = site.imported("urllib.parse.quote_plus", by_name=True)
    yield site.fix(
        "Encode the values",
        *(site.replace(it, f"{quote}({site.as_text(it)})") for it in need(exposed)),
    )
