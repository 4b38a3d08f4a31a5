"""Data written where a line break starts something new: headers and logs."""

import ast
import re

from burnish.index.summary import Danger, Trust
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call, on_node, on_scope
from burnish.quality.rules.security.placeholders import exposed_in
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.effects import LOG_LEVELS, is_logging
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.sources import is_handler
from burnish.quality.semantic.taint.trust import evidence_for, evidence_of, value_at
from burnish.quality.semantic.templates import (
    templates_of,
)
from burnish.quality.semantic.tree import label_of

HEADER = Rule(
    "header-injection",
    "security",
    "low",
    113,
    what="request data in a response header",
    why="A line break in the data starts a header of the sender's choice. Validate or quote it.",
    bad='def label(request, response):\n    response.headers["X-Name"] = request.args["name"]\n',
    good="""\
from urllib.parse import quote


def label(request, response):
    response.headers["X-Name"] = quote(request.args["name"])
""",
)
_HEADER_LINE = re.compile(
    r"\b(Location|Set-Cookie|Subject|To|From): [^\0\n]{0,40}\0[^\n]{0,80}\r\n"
)


@on_node(HEADER, ast.Assign)
def _header(scope: Scope, node: ast.Assign) -> Flags:
    target = node.targets[0]
    is_header = isinstance(target, ast.Subscript) and label_of(target.value) in {
        "headers",
        "response",
    }
    trust, flow = evidence_of(
        scope, node.value if is_header and is_handler(scope) else None, Danger.LINE
    )
    if trust is Trust.OUTSIDE:
        # The frameworks refuse a line break here, so what is left is a failed request.
        yield Flag(node, "Request data goes into this header unchecked.", flow=flow)


@on_scope(HEADER)
def _header_text(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        is_header = _HEADER_LINE.search(template.text)
        for it in exposed_in(scope, template, Danger.LINE)[:1] if is_header else ():
            message = "A line break in this data would add a header."
            yield Flag(template.node, message, "medium" if it.flow else None, flow=it.flow)


LOG = Rule(
    "log-injection",
    "security",
    "low",
    117,
    what="request data logged as it came",
    why="A line break in the data forges a log entry. Log it with `%r`, or strip line breaks.",
    bad='def note(request, logger):\n    logger.info("Search for %s", request.args["q"])\n',
    good='def note(request, logger):\n    logger.info("Search for %r", request.args["q"])\n',
)


@on_call(LOG, any_receiver(LOG_LEVELS))
def _logged(scope: Scope, call: Call) -> Flags:
    if not call.args or not is_logging(call) or "%r" in str(constant_of(scope, call.args[0])):
        return
    quoted = any(v.conversion > 0 for v in scope.tree.find(call.node, ast.FormattedValue))
    # Nearly every function logs a parameter, so this looks no further than the function itself.
    origins = (it for arg in call.args if not quoted for it in value_at(scope, arg).origins)
    trust, flow = evidence_for(
        scope, [it for it in origins if it.trust is Trust.OUTSIDE], Danger.LINE
    )
    if trust is Trust.OUTSIDE:
        message = "A line break in this request data would forge an entry."
        yield Flag(call.node, message, "info", flow=flow)
