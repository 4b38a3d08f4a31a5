"""Data that chooses what runs: templates, format strings and reflection."""

import ast

from burnish.index.summary import Danger, Trust
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.rules.security.severity import severity_of
from burnish.quality.semantic.calls import Call, call_at, only_use
from burnish.quality.semantic.names import name_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.trust import evidence_of, trust_of
from burnish.quality.semantic.templates import PLACEHOLDER, literal_text, template_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import table

TEMPLATE = Rule(
    "template-injection",
    "security",
    "high",
    1336,
    what="template made from data",
    why="A template is a program. Keep its text fixed, and pass the data as variables.",
    bad="""\
from flask import render_template_string


def greet(name):
    return render_template_string(f"Hello {name}")
""",
    good="""\
from flask import render_template_string


def greet(name):
    return render_template_string("Hello {{ name }}", name=name)
""",
)


@on_call(
    TEMPLATE,
    ".render_template_string jinja2.Template jinja2.Environment().from_string "
    "mako.template.Template django.template.Template",
)
def _templated(scope: Scope, call: Call) -> Flags:
    source = call.argument(0, "source")
    trust, flow = evidence_of(scope, source, Danger.CODE)
    if source and trust >= Trust.CALLER:
        built = template_of(scope, scope.follow(source)).text.strip("\0")
        severity = severity_of(scope, trust) if built or trust is Trust.OUTSIDE else "low"
        yield Flag(call.node, "Data becomes part of this template's code.", severity, flow=flow)


@on_call(TEMPLATE, ".format .format_map")
def _formatted(scope: Scope, call: Call) -> Flags:
    trust, flow = evidence_of(scope, call.receiver, Danger.CODE)
    if trust is Trust.OUTSIDE:
        message = "A format string from outside can read any attribute."
        yield Flag(call.node, message, "medium", flow=flow)


REFLECTION = Rule(
    "unsafe-reflection",
    "security",
    "medium",
    470,
    what="attribute or module chosen by outside data",
    why="A name from outside reaches everything that the object or the interpreter has, not only "
    "what was meant. Check it against a list of allowed names.",
    bad="""\
def update(user, request):
    for name, value in request.json.items():
        setattr(user, name, value)
""",
    good="""\
def update(user, request):
    for name, value in request.json.items():
        if name in {"email", "city"}:
            setattr(user, name, value)
""",
)
_PAYLOADS = table("payload form body data updates changes fields params")


@on_call(REFLECTION, "getattr setattr __import__ importlib.import_module")
def _reflected(scope: Scope, call: Call) -> Flags:
    name = call.argument(1 if call.name.endswith("attr") else 0)
    trust, flow = evidence_of(scope, name)
    if trust is Trust.OUTSIDE:
        # To read an attribute does less harm than to set it, import it or call it.
        is_read = call.name == "getattr" and scope.tree.field(only_use(scope, call.node)) != "func"
        has_prefix = name is not None and literal_text(scope, name)[:1] not in ("", PLACEHOLDER)
        message = f"The request chooses the name given to `{call.method}`."
        yield Flag(call.node, message, "low" if is_read or has_prefix else None, flow=flow)
    elif trust is Trust.CALLER and isinstance(name, ast.Name) and _is_open(scope, call, name):
        yield Flag(call.node, f"Nothing limits which `{name.id}` reaches `{call.method}`.", "low")


def _is_open(scope: Scope, call: Call, name: ast.Name) -> bool:
    """Whether this copies a payload's fields, or calls whatever a command names."""
    if call.name == "setattr":
        sources = [call_at(scope, binding.value) for binding in scope.bindings.reaching(name)]
        return any(source and label_of(source.receiver) in _PAYLOADS for source in sources)
    return call.name != "getattr" or name.id in {"action", "command", "operation", "cmd"}


@on_node(REFLECTION, ast.Subscript)
def _looked_up(scope: Scope, node: ast.Subscript) -> Flags:
    is_global = isinstance(node.value, ast.Call) and name_of(scope, node.value) == "globals()"
    if is_global and trust_of(scope, node.slice) >= Trust.CALLER:
        yield Flag(node, "Data can pick any of this module's names.", "low")
