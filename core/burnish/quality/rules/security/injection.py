"""Data written into another language: SQL, LDAP, XPath, HTML, headers, patterns and logs."""

import ast
import re

from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call, on_node, on_scope
from burnish.quality.semantic.calls import Call, taker_of
from burnish.quality.semantic.effects import LOG_LEVELS, is_logging
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint import Trust, is_handler, trust_of
from burnish.quality.semantic.templates import Template, is_quoted_by_hand, templates_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import members, mentions, table


def _exposed(scope: Scope, template: Template) -> list[tuple[Trust, str, ast.expr]]:
    """The placeholders that may hold any text, least trusted first, with the text before each."""
    taker = taker_of(scope, template.node)
    is_message = isinstance(scope.tree.statement(template.node), ast.Raise)
    if is_message or (taker and (is_logging(taker) or taker.name == "print")):
        return []
    placeholders = [
        (trust_of(scope, placeholder, "text"), before[-40:], placeholder)
        for before, placeholder in template.contexts()
        if type_of(scope, placeholder) not in {"int", "float", "bool"}
    ]
    return sorted((h for h in placeholders if h[0] > Trust.OWN), key=lambda h: h[0], reverse=True)


SQL = Rule(
    "sql-injection",
    "security",
    "high",
    89,
    codes=("S608", "B608"),
    what="SQL built from data",
    why="A quote in the data ends the value and starts a command. Pass values as parameters, and "
    "take table and column names from an allow-list.",
    bad="""\
def find(db, name):
    return db.execute(f"SELECT id FROM users WHERE name = '{name}'")
""",
    good="""\
def find(db, name):
    return db.execute("SELECT id FROM users WHERE name = ?", (name,))
""",
)
_STATEMENT = re.compile(
    r"(?:[\s(]|/\*.{0,80}?\*/|--[^\n]{0,80}\n){0,80}"
    r"(select\s.{0,600}?\sfrom\s|insert\s+(or\s+\w+\s+)?into\s|update\s+\S+\s+set\s"
    r"|delete\s+from\s|(drop|alter|create|truncate)\s+table\s|with\s+\w+\s+as\s*\()",
    re.IGNORECASE | re.DOTALL,
)
_CLAUSE = re.compile(
    r"\0?\s{0,80}(WHERE|AND|OR|ORDER BY|GROUP BY|LIMIT|HAVING)\s.{0,200}\0|\w+ (=|LIKE) '%?\0%?'$"
)
_VALUE_PLACE = re.compile(
    r"(['\"=<>%]|\b(like|limit|offset)|\b(in|values)\s*\()\s*$", re.IGNORECASE
)


@on_scope(SQL)
def _sql(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        if not _is_sql(scope, template.text) or not (placeholders := _exposed(scope, template)):
            continue
        raw = _unquoted(scope, template)
        if all(
            placeholder not in raw and trust < Trust.OUTSIDE
            for trust, _, placeholder in placeholders
        ):
            yield Flag(template.node, "Doubling quotes is not enough for every database.", "low")
            continue
        values = [
            placeholder for placeholder in placeholders if _VALUE_PLACE.search(placeholder[1])
        ]
        trust, _, placeholder = (values or placeholders)[0]
        message = f"{scope.tree.quote(placeholder)} is written into SQL."
        yield Flag(template.node, message, _sql_severity(trust, is_value=bool(values)))


def _is_sql(scope: Scope, text: str) -> bool:
    if _STATEMENT.match(text) and (not text.split()[0].istitle() or scope.get(_executes)):
        return True
    return bool(_CLAUSE.match(text) and scope.get(_runs_sql))


def _unquoted(scope: Scope, template: Template) -> set[ast.expr]:
    placeholders = enumerate(template.placeholders)
    return {
        placeholder
        for index, placeholder in placeholders
        if not is_quoted_by_hand(scope, template, index, "''")
    }


def _sql_severity(trust: Trust, *, is_value: bool) -> Severity:
    if trust is Trust.OUTSIDE:
        return "critical"
    return "high" if is_value else "medium" if trust >= Trust.CALLER else "low"


def _executes(scope: Scope) -> bool:
    return any(label_of(call) in {"execute", "text", "raw"} for call in scope.tree.all(ast.Call))


def _runs_sql(scope: Scope) -> bool:
    texts = (node.value for node in scope.tree.all(ast.Constant) if isinstance(node.value, str))
    return scope.get(_executes) or any(map(_STATEMENT.match, texts))


QUERY = Rule(
    "query-injection",
    "security",
    "medium",
    943,
    what="LDAP, XPath or document query built from data",
    why="The data can change what the query asks. Escape it, or pass it as a variable.",
    bad="def find(tree, name):\n    return tree.xpath(f\"//user[@name='{name}']\")\n",
    good='def find(tree, name):\n    return tree.xpath("//user[@name=$name]", name=name)\n',
)
_FILTER = re.compile(
    r"\((uid|cn|mail|sn|ou|sAMAccountName|userPassword|member\w*)=\*?\0"
    r"|/[\w*]+\[[^\]]{0,80}=\s*['\"]\0|\bthis\.\w+\s*==+\s*['\"]\0"
)


@on_scope(QUERY)
def _query(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        for trust, _, placeholder in (
            _exposed(scope, template)[:1] if _FILTER.search(template.text) else ()
        ):
            severity: Severity = "high" if trust is Trust.OUTSIDE else "medium"
            yield Flag(
                template.node, f"{scope.tree.quote(placeholder)} is written into a query.", severity
            )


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
_MARKUP = table("html markup rows items cells body content rendered inner links children")


@on_scope(HTML)
def _html(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        placeholders = _exposed(scope, template) if _TAG.search(template.text) else []
        for trust, _, placeholder in placeholders:
            is_markup = isinstance(placeholder, ast.Name) and mentions(placeholder.id, _MARKUP)
            if trust is Trust.UNKNOWN and (
                is_markup or isinstance(scope.follow(placeholder), ast.Call)
            ):
                continue
            severity: Severity = "high" if trust is Trust.OUTSIDE else "low"
            yield Flag(
                template.node,
                f"{scope.tree.quote(placeholder)} goes into HTML unescaped.",
                severity,
            )
            break


@on_call(HTML, ".mark_safe .Markup .HttpResponse .HTMLResponse .make_response")
def _marked_safe(scope: Scope, call: Call) -> Flags:
    value = call.argument(0)
    trust = trust_of(scope, value, "text")
    least = Trust.CALLER if call.method in {"mark_safe", "Markup"} else Trust.OUTSIDE
    if value and trust >= least and not isinstance(scope.follow(value), ast.JoinedStr | ast.BinOp):
        severity: Severity = "high" if trust is Trust.OUTSIDE else "low"
        yield Flag(call.node, f"`{call.method}` sends this data unescaped.", severity)


@on_call(HTML, "jinja2.Environment")
def _no_autoescape(scope: Scope, call: Call) -> Flags:
    setting = call.keywords.get("autoescape")
    if constant_of(scope, setting) is False or not (setting or call.open_ended):
        yield Flag(call.node, "These templates do not escape.", "medium" if setting else "low")


HEADER = Rule(
    "header-injection",
    "security",
    "medium",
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
    if is_header and is_handler(scope) and trust_of(scope, node.value, "text") is Trust.OUTSIDE:
        yield Flag(node, "Request data goes into this header unchecked.")


@on_scope(HEADER)
def _header_text(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        if _HEADER_LINE.search(template.text) and _exposed(scope, template):
            yield Flag(template.node, "A line break in this data would add a header.", "low")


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
    if not quoted and any(trust_of(scope, arg, "text") is Trust.OUTSIDE for arg in call.args):
        yield Flag(call.node, "A line break in this request data would forge an entry.", "info")


PATTERN = Rule(
    "regex-injection",
    "security",
    "medium",
    1333,
    what="pattern made from request data",
    why="A chosen pattern can take hours to match. Pass the data through `re.escape`.",
    bad='import re\n\n\ndef find(request, text):\n    return re.findall(request.args["q"], text)\n',
    good="""\
import re


def find(request, text):
    return re.findall(re.escape(request.args["q"]), text)
""",
)


@on_call(PATTERN, members("re", "compile search match fullmatch findall finditer sub split"))
def _pattern(scope: Scope, call: Call) -> Flags:
    if trust_of(scope, call.argument(0, "pattern")) is Trust.OUTSIDE:
        yield Flag(call.node, "The request chooses this pattern.")


RAW_ORM_SQL = Rule(
    "raw-orm-sql",
    "security",
    "high",
    89,
    what="SQL built at run time for Django's `extra` or `RawSQL`",
    why="The ORM passes this text to the database as it is, so a value in it can change the query.",
    bad="""\
from django.db.models.expressions import RawSQL


def ranked(users, order):
    return users.annotate(rank=RawSQL(order, []))
""",
    good="""\
from django.db.models.expressions import RawSQL


def ranked(users, bonus):
    return users.annotate(rank=RawSQL("points + %s", [bonus]))
""",
    codes=("S610", "S611"),
    overlaps="sql-injection",
)
