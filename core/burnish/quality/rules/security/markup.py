"""Data written into HTML."""

import ast
import re

from burnish.index.summary import Danger, Trust
from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call, on_scope
from burnish.quality.rules.security.placeholders import exposed_in
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call, call_at, method_on
from burnish.quality.semantic.names import constant_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.sources import returns_html
from burnish.quality.semantic.taint.trust import evidence_of
from burnish.quality.semantic.templates import (
    literal_text,
    templates_of,
)
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import mentions, table

HTML = Rule(
    "cross-site-scripting",
    "security",
    "high",
    79,
    codes=("S308", "S701", "S704", "B308", "B701", "B703", "B704"),
    what="unescaped data in HTML",
    why="Markup in the data runs as script in the reader's browser. Use `html.escape`, or a "
    "template that escapes by itself.",
    bad='def heading(title):\n    return f"<h1>{title}</h1>"\n',
    good='import html\n\n\ndef heading(title):\n    return f"<h1>{html.escape(title)}</h1>"\n',
)
_TAG = re.compile(
    r"</(h\d|p|div|span|a|b|i|li|ul|td|th|tr|body|html"
    r"|title|strong|em|script|pre|option|label|blockquote)>|<(img|input|a|div) \w+="
)
_DATA = table("dict list")
_MARKUP = table("html markup rows items cells body content rendered inner links children")


@on_scope(HTML)
def _html(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        for it in exposed_in(scope, template, Danger.HTML) if _TAG.search(template.text) else ():
            is_markup = isinstance(it.node, ast.Name) and mentions(it.node.id, _MARKUP)
            if _is_doubtful(scope, it.trust) and (
                is_markup or call_at(scope, scope.follow(it.node))
            ):
                continue
            severity: Severity = "high" if it.trust is Trust.OUTSIDE else "low"
            message = f"{scope.tree.quote(it.node)} goes into HTML unescaped."
            yield Flag(template.node, message, severity, flow=it.flow)
            break


def _is_doubtful(scope: Scope, trust: Trust) -> bool:
    """Then a call's result, or a name like `rows`, is taken for markup that is already made."""
    return trust is Trust.UNKNOWN or (trust is Trust.CALLER and scope.facts.has_project())


def _is_plain(scope: Scope) -> bool:
    """Whether a function gives its response another type than HTML."""
    texts = (it.value for it in scope.tree.all(ast.Constant) if isinstance(it.value, str))
    return any(text.startswith(("text/plain", "text/csv", "application/")) for text in texts)


def _is_reported(scope: Scope) -> bool:
    """Whether request data was already seen to go between tags in this function."""
    return any(flag.flow for flag in _html.run(scope))


def _body(scope: Scope, response: ast.expr | None) -> ast.expr | None:
    """A tuple's other parts are a status and headers."""
    written = scope.follow(response) if response else None
    return written.elts[0] if isinstance(written, ast.Tuple) and written.elts else response


@on_call(HTML, any_receiver(frameworks.MARKED_SAFE | frameworks.HTML_RESPONSES))
def _marked_safe(scope: Scope, call: Call) -> Flags:
    value = _body(scope, call.argument(0, "content"))
    kind = call.argument(None, "content_type", "mimetype", "media_type")
    if (
        value is None
        or (kind and "html" not in text_of(scope, kind))
        or type_of(scope, value) in _DATA
    ):
        return
    user = method_on(scope, call.node)
    if user and user.method in {"unescape", "striptags"}:
        return
    is_page = call.method in frameworks.HTML_RESPONSES
    trust, flow = evidence_of(scope, value, Danger.HTML | (Danger.PAGE if is_page else 0))
    message = f"`{call.method}` sends this data unescaped."
    if trust is Trust.OUTSIDE and not scope.get(_is_reported) and not scope.get(_is_plain):
        yield Flag(call.node, message, flow=flow)
    elif (
        trust is Trust.CALLER
        and call.method in frameworks.MARKED_SAFE
        and not _TAG.search(literal_text(scope, value))
    ):
        yield Flag(call.node, message, "low")


@on_scope(HTML)
def _returned(scope: Scope) -> Flags:
    for node in (
        scope.tree.all(ast.Return) if scope.get(returns_html) and not scope.get(_is_plain) else ()
    ):
        body = _body(scope, node.value)
        trust, flow = evidence_of(scope, body, Danger.HTML | Danger.PAGE)
        if (
            body
            and trust is Trust.OUTSIDE
            and _is_text(scope, body)
            and not scope.get(_is_reported)
        ):
            yield Flag(node, "Request data is sent back as HTML, unescaped.", flow=flow)
            return


def _is_text(scope: Scope, value: ast.expr) -> bool:
    written = scope.follow(value)
    call = call_at(scope, written)
    holder = call.receiver if call and call.method == "get" else getattr(written, "value", None)
    is_field = label_of(holder) in {"args", "form", "values", "cookies", "headers"}
    is_field |= label_of(written) == "getvalue"
    return is_field or bool(scope.parameter(written)) or type_of(scope, value) == "str"


@on_call(HTML, "jinja2.Environment")
def _no_autoescape(scope: Scope, call: Call) -> Flags:
    setting = call.keywords.get("autoescape")
    if constant_of(scope, setting) is False or not (setting or call.open_ended):
        yield Flag(call.node, "These templates do not escape.", "medium" if setting else "low")
