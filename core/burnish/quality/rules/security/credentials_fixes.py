"""Fixes for secrets, and for the checks that guard them."""

import ast
import re
from collections.abc import Iterator

from burnish.quality.fixes.formats import Slot, literals_of, written
from burnish.quality.fixes.logger import report
from burnish.quality.fixes.place import UnfixableError, need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.credentials import (
    ASSERT,
    COMPARED,
    DISCLOSURE,
    EXPOSED,
    HARDCODED,
    OPEN,
)
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import (
    call_at,
    calls_in,
    taker_of,
)
from burnish.quality.semantic.conditions import OPPOSITES, tries_around
from burnish.quality.semantic.names import is_optional, text_of
from burnish.quality.semantic.secrets import secret_kind, secret_label
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import words_of

_REDACTED = "[redacted]"


@fixes(HARDCODED)
def _from_the_environment(site: FixSite) -> Fixes:
    """A sample, a test's password or a public key is better left where it is."""
    node = site.node(ast.Constant)
    parent, taker = site.tree.parent(node), taker_of(site.scope, node)
    is_default = (
        taker and taker.name in ("os.getenv", "os.environ.get") and taker.args[0] is not node
    )
    need(is_default or site.finding.severity not in ("info", "low"))
    need(
        not isinstance(parent, ast.JoinedStr | ast.MatchValue)
        and "\n" not in str(node.value).strip("\n-")[:20]
    )
    if taker and is_default:
        name, replaced = need(text_of(site.scope, taker.args[0])), taker.node
        text = f"{site.imported('os.environ')}[{site.string(name)}]"
        yield site.fix(f"Require `{name}`, with no default", site.replace(replaced, text))
        return
    quoted = re.findall(r"`([^`]+)`", site.finding.message)
    targets = getattr(parent, "targets", None) or [getattr(parent, "target", None)]
    label = need(quoted[0] if quoted else getattr(parent, "arg", None) or label_of(targets[0]))
    name = "_".join(words_of(label)).upper()
    text = f"{site.imported('os.environ')}[{site.string(name)}]"
    text += ".encode()" if isinstance(node.value, bytes) else ""
    yield site.fix(f"Read it from the environment variable `{name}`", site.replace(node, text))


@fixes(EXPOSED)
def _redact(site: FixSite) -> Fixes:
    raised = site.path[0].exc if isinstance(site.path[0], ast.Raise) else site.path[0]
    call = need(call_at(site.scope, raised))
    # To print a new secret is how a command hands it over.
    need(call.name != "print")
    edits = [
        it
        for given in call.arguments
        if secret_label(site.scope, given)
        for it in _without(site, given)
    ]
    yield site.fix("Leave the secret out", *edits)


def _without(site: FixSite, node: ast.expr) -> Iterator[Edit]:
    if isinstance(node, ast.JoinedStr | ast.BinOp) or label_of(node) == "format":
        literals = literals_of(site, node)
        for it in literals:
            it.parts = [
                _REDACTED
                if isinstance(part, Slot) and secret_label(site.scope, part.node)
                else part
                for part in it.parts
            ]
        yield site.replace(node, written(literals))
    elif isinstance(node, ast.Dict):
        yield from (
            it
            for value in node.values
            if secret_label(site.scope, value)
            for it in _without(site, value)
        )
    else:
        # Any other variable holds more than the secret.
        need(not isinstance(node, ast.Name) or secret_kind(node.id))
        yield site.replace(node, site.string(_REDACTED))


@fixes(COMPARED)
def _in_constant_time(site: FixSite) -> Fixes:
    """`compare_digest` refuses None and text that is not ASCII, so the types must be known."""
    test = site.node(ast.Compare)
    sides = [test.left, *test.comparators]
    kinds = {_kind(site, it) for it in sides} - {""}
    need(len(sides) == 2 and kinds in ({"str"}, {"bytes"}))
    need(frameworks.CONDITION_TAKERS.isdisjoint(map(label_of, site.path[1:])))
    texts = (_as_bytes(site, it, "str" in kinds) for it in sides)
    text = f"{site.imported('hmac.compare_digest')}({', '.join(texts)})"
    maybe = [it for it in sides if label_of(site.scope.follow(it)) in ("get", "getenv")]
    need(all(isinstance(it, ast.Name) for it in maybe))
    text = " and ".join([*(f"{site.text(it)} is not None" for it in maybe), text])
    is_negated = isinstance(test.ops[0], ast.NotEq)
    is_inner = isinstance(site.tree.parent(test), ast.expr)
    text = f"({text})" if maybe and (is_negated or is_inner) else text
    yield site.fix("Compare in constant time", site.replace(test, "not " * is_negated + text))


def _kind(site: FixSite, node: ast.expr) -> str:
    made = site.scope.follow(node)
    made = (
        made.value
        if isinstance(made, ast.Subscript) and isinstance(made.slice, ast.Slice)
        else made
    )
    parameter = site.scope.parameter(node)
    if parameter and is_optional(parameter.annotation):
        raise UnfixableError
    by_name = {
        "hexdigest": "str",
        "hex": "str",
        "digest": "bytes",
        "pbkdf2_hmac": "bytes",
        "scrypt": "bytes",
    }
    return (
        ""
        if label_of(made) in ("get", "getenv")
        else by_name.get(label_of(made)) or type_of(site.scope, node)
    )


def _as_bytes(site: FixSite, node: ast.expr, is_text: bool) -> str:
    return f"{site.operand(node)}.encode()" if is_text else site.text(node)


@fixes(ASSERT)
def _raise_instead(site: FixSite) -> Fixes:
    node = site.node(ast.Assert)
    need(not any(tries_around(site.tree, node)))
    error = "TypeError" if label_of(node.test) == "isinstance" else "ValueError"
    if "access" in site.finding.message:
        is_django = site.file.imports("django")
        error = (
            site.imported("django.core.exceptions.PermissionDenied", by_name=True)
            if is_django
            else "PermissionError"
        )
    said = " ".join(f"expected {site.text(node.test)}".split())
    message = site.text(node.msg) if node.msg else site.string(said)
    lines = f"if {_negated(site, node.test)}:", f"\traise {error}({message})"
    yield site.fix(f"Raise `{error}`, which `-O` keeps", site.instead(node, *lines))


def _negated(site: FixSite, test: ast.expr) -> str:
    if test.lineno == test.end_lineno:
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                return site.text(inner)
            case ast.Compare(left, [operator], [right]) if type(operator) in OPPOSITES:
                return f"{site.operand(left)} {OPPOSITES[type(operator)]} {site.operand(right)}"
        return f"not {site.operand(test)}"
    return f"not ({site.text(test)})"


@fixes(DISCLOSURE)
def _keep_it_in_the_log(site: FixSite) -> Fixes:
    answer, handler = site.node(ast.Return), site.node(ast.ExceptHandler)
    calls = calls_in(site.scope, answer)
    told = [
        it.node
        for it in calls
        if it.name == "traceback.format_exc"
        or (it.name in ("str", "repr") and path_of(it.argument(0)) == handler.name)
    ]
    edits = [site.replace(it, site.string("Internal error")) for it in need(told)]
    if not any(it.method == "exception" for it in calls_in(site.scope, handler)):
        edits.append(site.above(answer, report(site, "exception", f"Error in {site.scope.name}")))
    yield site.fix(
        "Log the error, and tell the client less", *edits, *_unnamed(site, handler, set(told))
    )


def _unnamed(site: FixSite, handler: ast.ExceptHandler, gone: set[ast.AST]) -> Iterator[Edit]:
    """Drops `as error` with its last use."""
    uses = [it for it in site.tree.find(handler, ast.Name) if it.id == handler.name]
    if handler.type and uses and all(site.tree.parent(it) in gone for it in uses):
        naming = re.compile(rf"\s+as\s+{handler.name}")
        found = need(naming.search(site.file.source.text, site.span(handler.type)[1]))
        yield site.between(*found.span(), "")


@fixes(OPEN)
def _fail_closed(site: FixSite) -> Fixes:
    yield site.fix(
        "Refuse when the check fails", site.replace(need(site.node(ast.Return).value), "False")
    )
