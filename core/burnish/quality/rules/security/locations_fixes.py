"""Fixes for a path or an address that a request chooses."""

import ast

from burnish.index.summary import Danger, Trust
from burnish.quality.fixes.arguments import with_keywords
from burnish.quality.fixes.order import runs_first
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.locations import (
    EXTRACTION,
    REDIRECT,
    TRAVERSAL,
    joined_from,
    path_taken,
)
from burnish.quality.semantic.taint.trust import trust_of


@fixes(TRAVERSAL)
def _confine(site: FixSite) -> Fixes:
    """Only where this function joins the path, and so shows the folder that it is meant for."""
    path = need(path_taken(site.call))
    parts = joined_from(site.scope, path)
    folder = need(parts[0] if parts and parts[0] in site.tree.position else None)
    need(
        trust_of(site.scope, folder, Danger.PATH) < Trust.OUTSIDE
        and site.finding.severity != "info"
    )
    need(
        not site.tree.find(folder, ast.Call) or not isinstance(site.scope.follow(folder), ast.Await)
    )
    name, statement, lines, edits = _held(site, path, "path")
    names = {it.id for it in site.tree.find(folder, ast.Name)}
    need(name not in names and all(len(site.scope.bindings.local.get(it, ())) < 2 for it in names))
    real, common = site.imported("os.path.realpath"), site.imported("os.path.commonpath")
    root = site.fresh("root")
    lines += [
        f"{root} = {real}({site.text(folder)})",
        f"if {common}([{root}, {real}({name})]) != {root}:",
        f"\traise PermissionError({name})",
    ]
    yield site.fix("Refuse a path outside its folder", site.above(statement, *lines), *edits)


def _held(
    site: FixSite, value: ast.expr, wanted: str
) -> tuple[str, ast.stmt, list[str], list[Edit]]:
    """A variable for a value, its statement, and the line and the edit that make one if need be."""
    need(runs_first(site, value, among_calls=not isinstance(value, ast.Name)))
    if isinstance(value, ast.Name):
        return value.id, site.statement(value), [], []
    name = site.fresh(wanted)
    return (
        name,
        site.statement(value),
        [f"{name} = {site.text(value)}"],
        [site.replace(value, name)],
    )


@fixes(REDIRECT)
def _stay_on_this_site(site: FixSite) -> Fixes:
    call = site.call
    name, statement, lines, edits = _held(
        site, need(call.argument(0, "url", "location", "to")), "target"
    )
    own = site.scope.bindings.local
    if call.name.startswith("django."):
        request = "request" if "request" in own else need(site.scope.owner and "self.request")
        test = site.imported("django.utils.http.url_has_allowed_host_and_scheme", by_name=True)
        lines += [
            f"if not {test}({name}, {{{request}.get_host()}}):",
            f"\t{name} = {site.string('/')}",
        ]
    else:
        is_flask = call.name.startswith(("flask.", "werkzeug."))
        need(is_flask or (call.method == "RedirectResponse" and "request" in own))
        home = (
            f"{site.imported('flask.request', by_name=True)}.host_url"
            if is_flask
            else "str(request.base_url)"
        )
        lines += [
            f"{name} = {site.imported('urllib.parse.urljoin', by_name=True)}({home}, {name})",
            f"if not {name}.startswith({home}):",
            f"\t{name} = {site.string('/')}",
        ]
    yield site.fix("Redirect only within this site", site.above(statement, *lines), *edits)


@fixes(EXTRACTION)
def _only_data(site: FixSite) -> Fixes:
    call = site.call
    need(call.name.startswith("tarfile.") and not call.open_ended)
    yield site.fix(
        "Refuse members outside the folder",
        *with_keywords(site, call.node, filter=site.string("data")),
    )
