"""Fixes for settings that switch a protection off."""

import ast
import re

from burnish.quality.fixes.arguments import with_keywords, without_argument
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.settings import CLEARTEXT, COOKIE, DEBUG, INTERFACES, TLS
from burnish.quality.semantic.calls import only_use
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.tree import label_of, path_of

_CHECKING = {
    "_create_unverified_context": "create_default_context",
    "AutoAddPolicy": "RejectPolicy",
}


@fixes(TLS)
def _verify(site: FixSite) -> Fixes:
    title = "Check the peer's identity"
    if isinstance(setting := site.path[0], ast.Assign):
        owner = path_of(setting.targets[0]).rpartition(".")[0]
        names = {f"{owner}.{it}" for it in ("verify", "verify_mode", "check_hostname")}
        block = site.tree.block(setting)
        off = [it for it in block if isinstance(it, ast.Assign) and path_of(it.targets[0]) in names]
        required = (
            site.imported("ssl.CERT_REQUIRED") if label_of(setting.value) == "CERT_NONE" else ""
        )
        values = (required if label_of(it.value) == "CERT_NONE" else "True" for it in off)
        yield site.fix(title, *map(site.replace, (it.value for it in off), values))
    elif (call := site.call).method in _CHECKING:
        yield site.fix(title, site.rename(call.node.func, _CHECKING[call.method]))
    else:
        switch = need(next((it for it in call.keywords if it.startswith("verify")), None))
        value = site.scope.follow(call.keywords[switch])
        is_spent = only_use(site.scope, value) is call.keywords[switch] is not value
        spent = [site.remove(site.statement(value))] if is_spent else []
        yield site.fix(title, *spent, without_argument(site, call.node, switch))


@fixes(CLEARTEXT)
def _encrypt(site: FixSite) -> Fixes:
    call = site.call
    if call.method == "login":
        context = site.imported("ssl.create_default_context")
        line = f"{need(path_of(call.receiver))}.starttls(context={context}())"
        yield site.fix("Start TLS first", site.above(site.statement(call.node), line))
        return
    url = site.scope.follow(need(call.argument(0)))
    # A port or a bare host name speaks for a server that has no certificate.
    found = need(
        re.match(r"\w?['\"]http(?=://[a-z][\w-]*(?:\.[a-z][\w-]*)+[/'\"?])", site.text(url))
    )
    need(not re.search(r"\.(?:internal|local|lan|test|svc|onion)\b", site.text(url)))
    at = site.span(url)[0] + found.end()
    yield site.fix("Use HTTPS", site.between(at, at, "s"))


@fixes(DEBUG)
def _no_debugger(site: FixSite) -> Fixes:
    yield site.fix("Turn the debugger off", without_argument(site, site.call.node, "debug"))


@fixes(INTERFACES)
def _loopback(site: FixSite) -> Fixes:
    found = site.tree.find(site.path[0], ast.Constant)
    host = need(next((it for it in found if it.value == "0.0.0.0"), None))
    yield site.fix("Listen on this machine only", site.replace(host, site.string("127.0.0.1")))


@fixes(COOKIE)
def _protect(site: FixSite) -> Fixes:
    call = site.call
    is_off = {name: constant_of(site.scope, it) is False for name, it in call.keywords.items()}
    title = "Send it only over HTTPS"
    if is_off.get("secure"):
        yield site.fix(title, *with_keywords(site, call.node, secure="True"))
    flags = {name: "True" for name in ("secure", "httponly") if is_off.get(name, True)}
    yield site.fix(f"{title}, and hide it from scripts", *with_keywords(site, call.node, **flags))
