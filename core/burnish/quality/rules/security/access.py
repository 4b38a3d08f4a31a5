"""Who the visitor is taken to be, and what they may see."""

import ast

from burnish.index import api
from burnish.index.summary import Trust
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call, on_node
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call, taker_of
from burnish.quality.semantic.conditions import test_around
from burnish.quality.semantic.names import name_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.sources import is_handler
from burnish.quality.semantic.taint.trust import evidence_of
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import mentions, table

SESSION = Rule(
    "untrusted-session",
    "security",
    "high",
    501,
    what="request data that says who the visitor is",
    why="The rest of the program trusts the session. Store the identity that a login has proved.",
    bad="""\
from flask import request, session


def log_in():
    session["user"] = request.form["name"]
""",
    good="""\
from flask import request, session


def log_in(users):
    session["user"] = users.authenticate(request.form["name"], request.form["password"]).id
""",
)
_IDENTITY = table("user username userid uid login account role admin auth authenticated")
_PROVING = table("password authenticate verify check login valid credentials token otp")


@on_node(SESSION, ast.Assign)
def _identity(scope: Scope, node: ast.Assign) -> Flags:
    target = node.targets[0]
    if not isinstance(target, ast.Subscript):
        return
    if frameworks.SESSIONS.isdisjoint((path_of(target.value), name_of(scope, target.value))):
        return
    trust, flow = evidence_of(scope, target.slice)
    if trust is Trust.OUTSIDE:
        yield Flag(node, "The request chooses which value of the session is set.", flow=flow)
    elif mentions(text_of(scope, target.slice), _IDENTITY) and not _follows_a_proof(scope, node):
        trust, flow = evidence_of(scope, node.value)
        if trust is Trust.OUTSIDE:
            yield Flag(node, "The request chooses who the session belongs to.", flow=flow)


def _follows_a_proof(scope: Scope, node: ast.Assign) -> bool:
    earlier = (it for it in scope.tree.all(ast.Call, ast.Name) if it.lineno < node.lineno)
    return any(mentions(label_of(it), _PROVING) for it in earlier if _is_tested(scope, it))


def _is_tested(scope: Scope, node: ast.AST) -> bool:
    return isinstance(node, ast.Call) or test_around(scope.tree, node) is not None


OWNER = Rule(
    "missing-owner-check",
    "security",
    "medium",
    639,
    what="someone's row, fetched by an id from the request",
    why="Any visitor can try other ids. Look the row up among the user's own.",
    bad="""\
from django.db import models


class Invoice(models.Model):
    owner = models.ForeignKey("auth.User", models.CASCADE)


def show(request):
    return Invoice.objects.get(pk=request.GET["id"])
""",
    good="""\
from django.db import models


class Invoice(models.Model):
    owner = models.ForeignKey("auth.User", models.CASCADE)


def show(request):
    return Invoice.objects.get(pk=request.GET["id"], owner=request.user)
""",
    needs_whole="function",
)


@on_call(OWNER, any_receiver(frameworks.ROW_OR_404 | {"get", "filter", "filter_by"}))
def _unowned(scope: Scope, call: Call) -> Flags:
    model, key = _looked_up(scope, call)
    if not model or not scope.get(is_handler) or scope.get(_looks_at_the_visitor):
        return
    members = scope.facts.flow(
        api.members_made_by, model, (*frameworks.RELATIONS, *frameworks.COLUMNS)
    )
    trust, flow = evidence_of(scope, key, 0)
    if trust >= Trust.CALLER and not frameworks.OWNERS.isdisjoint(members or ()):
        message = f"Nothing checks that this `{model.rpartition('.')[2]}` is the visitor's."
        yield Flag(call.node, message, None if flow else "low", flow=flow)


def _looked_up(scope: Scope, call: Call) -> tuple[str, ast.expr | None]:
    """The model and the id, if a call finds a row by its id alone."""
    owner, _, manager = call.name.rpartition(".")[0].rpartition(".")
    is_managed = manager in frameworks.MANAGERS
    model = owner if is_managed else name_of(scope, call.node).removesuffix("()")
    given = [*call.args[not is_managed :], *call.keywords.values()]
    is_by_id = len(given) == 1 and call.keywords.keys() <= {"id", "pk"}
    is_condition = is_by_id and isinstance(given[0], ast.Compare)
    return (model, given[0]) if is_by_id and not is_condition and model != call.name else ("", None)


def _looks_at_the_visitor(scope: Scope) -> bool:
    """Or hands the request to code that may. A method's class may do it in `dispatch`."""
    names = scope.tree.all(ast.Name, ast.Attribute, ast.arg)
    labels = (getattr(it, "arg", None) or label_of(it) for it in names)
    takers = (taker_of(scope, read) for read in scope.bindings.reads.get("request", []))
    is_handed_on = any(it and it.method != "render" for it in takers)
    is_method = bool(scope.owner)
    return is_method or is_handed_on or any(mentions(it, frameworks.ACCESS_CHECKS) for it in labels)
