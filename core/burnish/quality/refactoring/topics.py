"""What some statements are about, in the words of their own names and strings."""

import ast
from collections import Counter
from itertools import dropwhile, pairwise

from burnish.quality.refactoring.draft import Draft
from burnish.quality.semantic.names import BUILTINS
from burnish.quality.semantic.tree import Tree, label_of
from burnish.quality.semantic.words import table, words_of

Words = tuple[str, ...]

VERBS = table(
    "add append apply assign attach build calc calculate cancel check clean clear close "
    "collect compare compute configure convert copy count create decode delete detect determine "
    "download emit encode ensure export extract fetch fill filter find fix format gather generate "
    "get handle import init initialize insert install load make mark merge move normalize notify "
    "open parse populate prepare print process publish read refresh register remove rename "
    "render replace reset resolve restore retrieve run save scan search select send set "
    "setup show skip sort split start stop store strip sync update upload validate verify write"
)
LINKS = table("if when so and or for to from in on of with that which by as is are at into based")
_VAGUE = table(
    "self cls result results res ret rv retval out output data value values val vals obj tmp temp "
    "item items key keys args kwargs idx index new old the not has do"
)
# Every function has these, whatever it is about.
_PLUMBING = table(
    "str int len list dict bool float tuple range isinstance getattr setattr hasattr join lower "
    "upper startswith endswith extend pop objects all any first query session request os path re "
    "log logger logging debug info warning error errors exception exc err msg message id ids name "
    "type db config settings commit execute true false none valid json one exists success status "
    "only boolean column string time errno"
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
        case ast.BoolOp(values=[first, *_]):
            return case_of(first)
        case ast.Compare(ops=[ast.In()], comparators=[ast.List([one, *_]) | ast.Tuple([one, *_])]):
            return _spelled(one)
        case (
            ast.Compare(ops=[ast.Eq() | ast.Is()], comparators=[one])
            | ast.Compare(left=ast.Constant() as one, ops=[ast.In()])
            | ast.Call(func=ast.Name("isinstance" | "hasattr"), args=[_, one])
            | ast.Call(func=ast.Attribute(attr="get" | "startswith" | "endswith"), args=[one, *_])
        ):
            return _spelled(one)
        case ast.Compare(left=one, ops=[ast.IsNot()]) | ast.NamedExpr(target=one):
            return noun_of(label_of(one))
        case ast.Name() | ast.Attribute() | ast.Subscript():
            return noun_of(label_of(test))
    return ()


def _spelled(node: ast.expr) -> Words:
    is_enum = isinstance(node, ast.Attribute) and node.attr == "value"
    words = words_of(label_of(getattr(node, "value", node) if is_enum else node))
    return words if len(words) <= 3 and len("".join(words)) > 1 else ()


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
        elif isinstance(node.func, ast.Attribute) and "_" not in node.func.attr:
            node = node.func.value
        else:
            break
    return () if label_of(node) in _PLUMBING else object_of(label_of(node))


def topic_of(draft: Draft, run: list[ast.stmt]) -> Words:
    """That of the loop or the condition which is most of a run; or else its own commonest word."""
    tree = draft.tree
    main, topic = max(run, key=tree.size), Words()
    if 3 * tree.size(main) > 2 * sum(map(tree.size, run)):
        if isinstance(main, ast.For | ast.AsyncFor):
            topic = items_of(main)
        elif isinstance(main, ast.If) and not main.orelse:
            topic = case_of(main.test)
    return topic or _salient(tree, run) or _nearest_case(tree, run[0])


def _nearest_case(tree: Tree, node: ast.AST) -> Words:
    if (parent := tree.parent(node)) is None:
        return ()
    case = case_of(parent.test) if isinstance(parent, ast.If) and node in parent.body else ()
    return case or _nearest_case(tree, parent)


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
