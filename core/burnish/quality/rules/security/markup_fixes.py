"""Fixes for data that goes into HTML unescaped."""

import ast
import re
from itertools import accumulate

from burnish.index.summary import Danger
from burnish.quality.fixes.arguments import with_keywords
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.markup import HTML
from burnish.quality.rules.security.placeholders import exposed_in
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import (
    call_at,
)
from burnish.quality.semantic.templates import template_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import mentions, table

# Escaping does not make data safe in a script, a style, a handler or an address.
_NOT_TEXT = re.compile(
    r"(?is)<(?:script|style)\b(?!.*</(?:script|style))|(?:\bon\w+=\S*|(?:href|src|action)=['\"]?|\w=)$"
)


@fixes(HTML)
def _escape(site: FixSite) -> Fixes:
    node = site.path[0].value if isinstance(site.path[0], ast.Return) else site.whole()
    call = call_at(site.scope, node)
    if call and call.name == "jinja2.Environment":
        choice = site.imported("jinja2.select_autoescape", by_name=not call.receiver)
        yield site.fix(
            "Escape in HTML and XML templates",
            *with_keywords(site, call.node, autoescape=f"{choice}()"),
        )
        return
    is_sender = call and call.method in frameworks.MARKED_SAFE | frameworks.HTML_RESPONSES
    body = need(call.argument(0, "content") if call and is_sender else node)
    body = body.elts[0] if isinstance(body, ast.Tuple) else body
    # A renderer is mostly given what other renderers made.
    need(
        site.finding.flow
        or not mentions(site.scope.qualified.replace(".", "_"), table("render renderer"))
    )
    values = _values(site, body, is_marked=bool(call and call.method in frameworks.MARKED_SAFE))
    escape = site.imported("html.escape", by_name="html" in site.file.uses.bindings)
    yield site.fix(
        "Escape the data", *(site.replace(it, f"{escape}({site.as_text(it)})") for it in values)
    )


def _values(site: FixSite, body: ast.expr, *, is_marked: bool) -> list[ast.expr]:
    built = site.scope.follow(body)
    template = template_of(site.scope, built)
    if template.placeholders == (built,):
        # A whole page, or what is marked as safe, is meant as markup.
        is_field = not call_at(site.scope, built) or label_of(built) in ("get", "str")
        need(
            not is_marked
            and is_field
            and not mentions(label_of(body), table("html page content body"))
        )
        return [body]
    exposed = {it.node for it in exposed_in(site.scope, template, Danger.HTML)}
    befores = accumulate(template.text.split("\0"), lambda text, more: f"{text}x{more}")
    places = zip(befores, template.placeholders, strict=False)
    need(not any(value in exposed and _NOT_TEXT.search(before) for before, value in places))
    values = [
        it
        for it in dict.fromkeys(template.placeholders)
        if it in exposed and not _is_markup(site, it)
    ]
    need(values and not any(getattr(site.tree.parent(it), "format_spec", None) for it in values))
    return values


def _is_markup(site: FixSite, value: ast.expr) -> bool:
    is_named_so = mentions(label_of(value), table("html markup rows cells rendered inner links"))
    texts = site.tree.find(site.scope.follow(value), ast.Constant)
    return is_named_so or any("<" in str(it.value) for it in texts)
