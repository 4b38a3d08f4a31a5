"""Data written into a query: SQL, LDAP, XPath and patterns."""

import ast
import re

from burnish.index.flow import passed
from burnish.index.summary import Danger, Trust
from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call, on_scope
from burnish.quality.rules.security.placeholders import Placeholder, exposed_in
from burnish.quality.rules.security.severity import presumed
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.trust import evidence_of, trust_of, value_at
from burnish.quality.semantic.templates import (
    Template,
    is_quoted_by_hand,
    is_statement,
    literal_text,
    templates_of,
)
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import members, mentions, table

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
_CLAUSE = re.compile(
    r"\0?\s{0,80}(WHERE|AND|OR|ORDER BY|GROUP BY|LIMIT|HAVING)\s.{0,200}\0|\w+ (=|LIKE) '%?\0%?'$"
)
_DATABASES = table("db database session conn connection con cursor cur c engine objects pandas pd")
_VALUE_PLACE = re.compile(
    r"(['\"=<>%]|\b(like|limit|offset)|\b(in|values)\s*\()\s*$", re.IGNORECASE
)


@on_scope(SQL)
def _sql(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        if not _is_sql(scope, template.text):
            continue
        if not (exposed := exposed_in(scope, template, Danger.SQL)):
            if _doubles_quotes(scope, template):
                yield Flag(
                    template.node, "Doubling quotes is not enough for every database.", "low"
                )
            continue
        values = [it for it in exposed if _VALUE_PLACE.search(it.before)]
        worst = exposed[0] if exposed[0].trust is Trust.OUTSIDE else (values or exposed)[0]
        severity = _sql_severity(scope, worst, is_value=bool(values))
        message = f"{scope.tree.quote(worst.node)} is written into SQL."
        yield Flag(template.node, message, severity, flow=worst.flow)


@on_call(SQL, any_receiver(frameworks.RAW_SQL), frameworks.SQL_TEXT)
def _whole_statement(scope: Scope, call: Call) -> Flags:
    statement = call.argument(0)
    if (
        statement is None
        or _is_sql(scope, literal_text(scope, statement))
        or scope.get(_builds_sql)
    ):
        return
    is_database = call.name in frameworks.SQL_TEXT or mentions(label_of(call.receiver), _DATABASES)
    trust, flow = evidence_of(
        scope, statement if is_database else None, Danger.SQL | Danger.STATEMENT | Danger.IN_QUOTES
    )
    if trust is Trust.OUTSIDE:
        yield Flag(call.node, "Request data is run as SQL.", "critical", flow=flow)


def _builds_sql(scope: Scope) -> bool:
    return any(
        _CLAUSE.match(it.text) and exposed_in(scope, it, Danger.SQL)
        for it in scope.get(templates_of)
    )


def _is_sql(scope: Scope, text: str) -> bool:
    if is_statement(text) and (not text.split()[0].istitle() or scope.get(_executes)):
        return True
    return bool(_CLAUSE.match(text) and scope.get(_runs_sql))


def _doubles_quotes(scope: Scope, template: Template) -> bool:
    return any(
        is_quoted_by_hand(scope, template, index, "''") and trust_of(scope, it) > Trust.OWN
        for index, it in enumerate(template.placeholders)
    )


def _sql_severity(scope: Scope, worst: Placeholder, *, is_value: bool) -> Severity:
    trust = worst.trust
    if trust is Trust.OUTSIDE:
        return "critical"
    if is_value:
        return "high" if presumed(scope, trust) is Trust.CALLER else "low"
    # A name that is an object's attribute, as `model.table` is, is seldom text that was passed in.
    is_passed = trust is Trust.CALLER and not isinstance(scope.follow(worst.node), ast.Attribute)
    if is_passed and scope.facts.has_project():
        is_passed = _has_unseen_callers(scope, worst.node)
    return "medium" if is_passed else "low"


def _has_unseen_callers(scope: Scope, node: ast.expr) -> bool:
    """Whether a value is made from a parameter of a function that the project does not call."""
    names = (it.parameter for it in value_at(scope, node).origins if it.parameter)
    nearest = (scope.facts.flow(passed, name, Danger.SQL, 1) for name in names)
    return any(it is None or it.trust is Trust.CALLER for it in nearest)


def _executes(scope: Scope) -> bool:
    return any(label_of(call) in {"execute", "text", "raw"} for call in scope.tree.all(ast.Call))


def _runs_sql(scope: Scope) -> bool:
    texts = (node.value for node in scope.tree.all(ast.Constant) if isinstance(node.value, str))
    return scope.get(_executes) or any(map(is_statement, texts))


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
_LANGUAGES = {
    90: re.compile(r"\((uid|cn|mail|sn|ou|sAMAccountName|userPassword|member\w*)=\*?\0"),
    643: re.compile(r"/[\w*]+\[[^\]]{0,80}=\s*['\"]\0"),
    943: re.compile(r"\bthis\.\w+\s*==+\s*['\"]\0"),
}


@on_scope(QUERY)
def _query(scope: Scope) -> Flags:
    for template in scope.get(templates_of):
        cwe = next((cwe for cwe, form in _LANGUAGES.items() if form.search(template.text)), None)
        for it in exposed_in(scope, template, Danger.QUERY)[:1] if cwe else ():
            severity: Severity = "high" if it.trust is Trust.OUTSIDE else "medium"
            message = f"{scope.tree.quote(it.node)} is written into a query."
            is_sure = presumed(scope, it.trust) >= Trust.CALLER
            yield Flag(
                template.node, message, severity if is_sure else "low", flow=it.flow, cwe=cwe
            )


@on_call(QUERY, ".xpath lxml.etree.XPath elementpath.select")
def _whole_path(scope: Scope, call: Call) -> Flags:
    path = call.argument(1 if call.method == "select" else 0)
    trust, flow = evidence_of(scope, path, Danger.QUERY | Danger.IN_QUOTES)
    is_reported = any(_LANGUAGES[643].search(it.text) for it in scope.get(templates_of))
    if trust is Trust.OUTSIDE and not is_reported:
        yield Flag(call.node, "Request data is part of this XPath.", "high", flow=flow, cwe=643)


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
    trust, flow = evidence_of(scope, call.argument(0, "pattern"), Danger.PATTERN)
    if trust is Trust.OUTSIDE:
        yield Flag(call.node, "The request chooses this pattern.", flow=flow)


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
