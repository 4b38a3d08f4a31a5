"""Fixes for weak hashes and short keys. What was made the old way will no longer match."""

import ast
import re

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.cryptography import CIPHER, HASH, PASSWORD

ROUNDS = "600_000"
KEY_BITS = "3072"


@fixes(HASH)
def _sha256(site: FixSite) -> Fixes:
    """Not where another party, or the name of the result, fixes the algorithm."""
    call, title = site.call, "Use SHA-256, which gives other digests"
    function = "\n".join(
        site.tree.lines.values() if site.scope.function else [site.text(site.statement(call.node))]
    )
    others = re.sub(
        r"(?i)(?:hashlib\.|['\"])?(?:md5|sha1)(?:\(|['\"]\s*[,)])|hashlib\.md5", "", function
    )
    need(not re.search(r"(?i)md5|sha-?1|gravatar|websocket", others))
    if call.name.startswith("hmac.") or call.name == "hashlib.new":
        named = (
            call.argument(0, "name")
            if call.name == "hashlib.new"
            else call.argument(2, "digestmod", "digest")
        )
        text = (
            site.string("sha256")
            if isinstance(named, ast.Constant)
            else site.imported("hashlib.sha256")
        )
        yield site.fix(title, site.replace(need(named), text))
    elif call.name.startswith("hashlib."):
        text = site.imported("hashlib.sha256", by_name=not call.receiver)
        yield site.fix(title, site.replace(call.node.func, text))


@fixes(PASSWORD)
def _more_rounds(site: FixSite) -> Fixes:
    rounds = need(site.call.argument(3, "iterations"))
    yield site.fix("Use 600,000 rounds, which gives other hashes", site.replace(rounds, ROUNDS))


@fixes(CIPHER)
def _longer_key(site: FixSite) -> Fixes:
    call = site.call
    need(call.method.startswith("generate"))
    bits = need(call.argument(0 if call.method == "generate" else 1, "key_size", "bits"))
    yield site.fix(f"Use {KEY_BITS} bits", site.replace(bits, KEY_BITS))
