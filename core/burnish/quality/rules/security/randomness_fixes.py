"""The fix for a secret that can be predicted."""

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.randomness import RANDOM
from burnish.quality.semantic.calls import (
    call_at,
)

_OF_SECRETS = {"choice": "choice", "getrandbits": "randbits", "randbytes": "token_bytes"}


@fixes(RANDOM)
def _from_the_system(site: FixSite) -> Fixes:
    call = need(call_at(site.scope, site.path[0]))
    # What is seeded is meant to repeat.
    need(call.name == f"random.{call.method}" or call.name == "uuid.uuid1")
    need("seed(" not in site.file.source.text)
    if call.name == "uuid.uuid1":
        yield site.fix(
            "Use a random UUID", site.replace(call.node, f"{site.imported('uuid.uuid4')}()")
        )
        return
    name = _OF_SECRETS.get(call.method)
    text = (
        site.imported(f"secrets.{name}")
        if name
        else f"{site.imported('secrets.SystemRandom')}().{call.method}"
    )
    yield site.fix("Draw it from `secrets`", site.replace(call.node.func, text))
