"""What some statements are about, in the words of their own names and strings."""

import ast
import re
from collections import Counter
from itertools import dropwhile, pairwise, takewhile

from burnish.quality.semantic.names import BUILTINS
from burnish.quality.semantic.tree import Tree, label_of
from burnish.quality.semantic.words import table, words_of

Words = tuple[str, ...]

VERBS = table(
    "add append apply assign attach build calc calculate cancel check clean clear close "
    "collect compare compute configure convert copy count create decode delete detect determine "
    "download emit encode ensure export extract fetch fill filter find fix format gather generate "
    "get handle hide import init initialize insert install load make mark merge move normalize "
    "notify open parse populate prepare print process publish read refresh register remove rename "
    "render replace reset resolve restore retrieve run save scan search select send set "
    "setup show skip sort split start stop store strip sync update upload validate verify write"
)
_DONE_TO_OWNER = table("cancel create delete save")
_ACTIONS = _DONE_TO_OWNER | table("copy download move publish rename send sync upload write")
_SWITCHES = table("allow can enable enabled get include should use")
_QUERIES = table("all exclude filter filter_by items iterator keys order_by values")
LINKS = table("if when so and or for to from in on of with that which by as is are at into based")
_VAGUE = table(
    "self cls result results res ret rv retval out output data value values val vals obj tmp temp "
    "item items key keys args kwargs ctx idx index num row elem new old the not has do"
)
# Every function has these, whatever it is about.
_PLUMBING = table(
    "str int len list dict bool float tuple range isinstance getattr setattr hasattr join lower "
    "upper startswith endswith extend pop objects all any first query session request os path re "
    "log logger logging debug info warning error errors exception exc err msg message id ids name "
    "type db config settings commit execute true false none valid json one exists success status "
    "only boolean column string time errno post form"
)
_EMPTY = VERBS | LINKS | _VAGUE | _PLUMBING


def noun_of(name: str) -> Words:
    """The words of a name that say what it is about."""
    words = words_of(name)
    words = words[1:] if words[:1] in [("is",), ("has",)] else words
    is_vague = all(word in _VAGUE or len(word) < 3 for word in words)
    return () if is_vague else tuple(dropwhile(LINKS.__contains__, words[-3:]))


def object_of(function: str) -> Words:
    """The same for a function's name, which may start with a verb."""
    words = words_of(function)
    return noun_of("_".join(words[1:] if words and words[0] in VERBS else words))


def case_of(test: ast.expr) -> Words:
    """What a condition singles out."""
    match test:
        case ast.BoolOp(op=ast.And(), values=[first, *_]):
            return case_of(first)
        case ast.Compare(left=one, ops=[ast.Is()], comparators=[ast.Constant(value=None)]):
            return ("missing", *noun) if (noun := noun_of(label_of(one))) else ()
        case ast.Compare(ast.Attribute(attr="method"), [ast.Eq()], [ast.Constant() as one]):
            return (*_spelled(one), "request")
        case (
            ast.Compare(ops=[ast.Eq() | ast.Is()], comparators=[one])
            | ast.Compare(left=ast.Constant() as one, ops=[ast.In()])
            | ast.Call(func=ast.Name("isinstance"), args=[_, one])
            | ast.Call(func=ast.Attribute(attr="get" | "startswith" | "endswith"), args=[one, *_])
        ):
            return _spelled(one)
        case (
            ast.Compare(left=one, ops=[ast.IsNot()])
            | ast.NamedExpr(target=one)
            | ast.Call(func=ast.Attribute(value=one, attr="is_valid" | "validate_on_submit"))
        ):
            return noun_of(label_of(one))
        case ast.Name() | ast.Attribute() | ast.Subscript():
            words = words_of(label_of(test))
            switched = [*takewhile(lambda it: it not in _SWITCHES, reversed(words))]
            return noun_of("_".join(switched[::-1] or words[:-1]))
    return ()


def _spelled(node: ast.expr) -> Words:
    is_enum = isinstance(node, ast.Attribute) and node.attr == "value"
    words = words_of(label_of(getattr(node, "value", node) if is_enum else node))
    is_telling = len("".join(words)) > 1 and words not in [("true",), ("false",)]
    return words if is_telling and len(words) <= 3 else ()


def item_of(loop: ast.For | ast.AsyncFor) -> Words:
    """What one pass of a loop deals with."""
    targets = loop.target.elts[-1:] if isinstance(loop.target, ast.Tuple) else [loop.target]
    if noun := noun_of(label_of(targets[0] if targets else None)):
        return noun
    many = items_of(loop)
    return (*many[:-1], _singular(many[-1])) if many else ()


def _singular(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")


def items_of(loop: ast.For | ast.AsyncFor) -> Words:
    """What a loop goes through."""
    node = loop.iter
    while isinstance(node, ast.Call):
        if isinstance(node.func, ast.Name) and node.func.id in BUILTINS and node.args:
            node = node.args[0]
        elif isinstance(node.func, ast.Attribute) and node.func.attr in _QUERIES:
            node = node.func.value
        else:
            break
    return () if label_of(node).lower() in _PLUMBING else object_of(label_of(node))


def subject_of(tree: Tree, statement: ast.stmt) -> Words:
    """What a loop goes through, what a choice turns on, or else what all of its body is about."""
    subject = Words()
    match statement:
        case ast.For() | ast.AsyncFor():
            subject = items_of(statement) or _plural(item_of(statement))
        case ast.If(orelse=[ast.If(test=other)]):
            subject = noun_of(_tested(other)) if _tested(statement.test) == _tested(other) else ()
        case ast.If():
            subject = case_of(statement.test)
            subject = subject[1:] if statement.orelse and "missing" in subject else subject
        case ast.Match():
            subject = noun_of(label_of(statement.subject))
    return subject or _throughout(tree, statement)


def _throughout(tree: Tree, statement: ast.stmt) -> Words:
    """Its commonest word, if that is all through its body and through any that is most of that."""
    word, body = _salient(tree, [statement]), getattr(statement, "body", [])
    while word and body and is_about(tree, body, word):
        main = max(body, key=tree.size)
        if 3 * tree.size(main) < 2 * sum(map(tree.size, body)) or not hasattr(main, "body"):
            return word
        body = main.body
    return ()


def _plural(words: Words) -> Words:
    endings = (re.sub(r"(?<=[^aeiou])y$", "ie", it).removesuffix("s") + "s" for it in words[-1:])
    return (*words[:-1], *endings)


def _tested(test: ast.expr) -> str:
    match test:
        case ast.BoolOp(values=[one, *_]) | ast.Compare(left=one):
            return _tested(one)
        case ast.Call(func=ast.Name("isinstance"), args=[one, _]):
            return label_of(one)
    return label_of(test)


def action_of(call: ast.Call) -> Words:
    """The verb of a call, and its object: the rest of its name, or else what it is called on."""
    words, owner = words_of(label_of(call)), getattr(call.func, "value", None)
    if not words or words[0] not in (VERBS if words[1:] else _ACTIONS):
        return ()
    if isinstance(owner, ast.Attribute) and owner.attr == "objects":
        owner = owner.value
    is_object = not words[1:] and words[0] in _DONE_TO_OWNER and not isinstance(owner, ast.Call)
    return (*words, *(noun_of(label_of(owner).removesuffix("_set")) if is_object else ()))


def topic_of(tree: Tree, run: list[ast.stmt], inputs: tuple[str, ...] = ()) -> Words:
    """Its largest statement's subject, an input or its commonest word, if it is all about that."""
    given = (noun_of(it) for it in inputs if it not in _PLUMBING)
    found = (subject_of(tree, max(run, key=tree.size)), *given, _salient(tree, run))
    return next((it for it in found if it and is_about(tree, run, it)), ())


def is_about(tree: Tree, run: list[ast.stmt], words: Words) -> bool:
    """Whether the statements that use the last of some words make up nearly all of a run."""
    stem = _singular(words[-1])
    using = (it for it in run if any(stem == _singular(word) for word in _words_in(tree, it)))
    return 5 * sum(map(tree.size, using)) >= 4 * sum(map(tree.size, run))


def _words_in(tree: Tree, statement: ast.stmt) -> set[str]:
    nodes: list[ast.expr] = tree.find(statement, ast.Name, ast.Attribute, ast.Constant)
    return {word for it in nodes for word in words_of(label_of(it))}


def _salient(tree: Tree, run: list[ast.stmt]) -> Words:
    """The word, or pair of words, that is frequent here and rare in the rest of the function."""
    here = _phrases([node for statement in run for node in tree.walk(statement)])
    everywhere = tree.get(_all_phrases)
    weights = {it: count**2 / everywhere[it] * len(it) ** 1.2 for it, count in here.items()}
    telling = (it for it in weights if here[it] > 2 and 2 * here[it] > everywhere[it])
    return max(telling, key=weights.__getitem__, default=())


def _all_phrases(tree: Tree) -> Counter[Words]:
    return _phrases(tree.nodes)


def _phrases(nodes: list[ast.AST]) -> Counter[Words]:
    found: Counter[Words] = Counter()
    labels = (
        label_of(it) for it in nodes if isinstance(it, ast.Name | ast.Attribute | ast.Constant)
    )
    for words in (words_of(label) for label in labels if label.isidentifier()):
        telling = [it if len(it) > 2 and it.isalpha() and it not in _EMPTY else "" for it in words]
        found.update([*((it,) for it in telling if it), *filter(all, pairwise(telling))])
    return found
