"""Fixes for calls that may hang, or fail unnoticed."""

import ast

from burnish.quality.fixes.arguments import with_arguments, with_keywords
from burnish.quality.fixes.order import runs_first
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.resources import TIMEOUT, UNCHECKED
from burnish.quality.semantic.calls import (
    Call,
)
from burnish.quality.semantic.effects import SUBPROCESS
from burnish.quality.semantic.tree import path_of

NETWORK_SECONDS = 30
PROGRAM_SECONDS = 600


@fixes(TIMEOUT)
def _timeout(site: FixSite) -> Fixes:
    call = site.call
    seconds = PROGRAM_SECONDS if call.name in SUBPROCESS else NETWORK_SECONDS
    title = f"Give up after {seconds} seconds"
    if call.method == "connect":
        socket = need(path_of(call.receiver))
        yield site.fix(
            title, site.above(site.statement(call.node), f"{socket}.settimeout({seconds})")
        )
    else:
        yield site.fix(title, *with_keywords(site, call.node, timeout=str(seconds)))


@fixes(UNCHECKED)
def _checked(site: FixSite) -> Fixes:
    call = site.call
    if call.name == "subprocess.run":
        need("check" not in call.keywords)
        yield site.fix("Raise if it fails", with_arguments(site, call.node, "check=True"))
    elif call.name == "subprocess.call":
        limit = {} if "timeout" in call.keywords else {"timeout": str(PROGRAM_SECONDS)}
        renamed = site.rename(call.node.func, "check_call")
        yield site.fix("Raise if it fails", renamed, *with_keywords(site, call.node, **limit))
    elif call.method == "send":
        yield site.fix("Send all of it", site.rename(call.node.func, "sendall"))
    elif call.method == "find":
        yield site.fix("Raise if it is not found", site.rename(call.node.func, "index"))
    else:
        yield site.fix("Raise for an error status", *_status_checked(site, call))


def _status_checked(site: FixSite, call: Call) -> list[Edit]:
    statement = site.statement(call.node)
    match site.tree.parent(call.node):
        case ast.Expr():
            return [site.after(call.node, ".raise_for_status()")]
        case ast.Assign([ast.Name(name)]):
            return [site.below(statement, f"{name}.raise_for_status()")]
    need(runs_first(site, call.node))
    name = site.fresh("response")
    margin = site.margin(statement)
    lines = f"{name} = {site.text(call.node)}\n{margin}{name}.raise_for_status()"
    return [site.above(statement, lines), site.replace(call.node, name)]
