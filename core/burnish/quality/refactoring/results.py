"""Words for a block that works out the values which it returns."""

import ast

from burnish.quality.refactoring.blocks import Block, found_in
from burnish.quality.refactoring.draft import Draft
from burnish.quality.refactoring.exits import LOOPS
from burnish.quality.refactoring.topics import Words, noun_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import table, words_of

_MAKING = table(
    "build calculate compute convert count create decode download extract fetch find format "
    "generate load parse read render save"
)


def result_words(draft: Draft, block: Block, names: list[str]) -> Words:
    """A verb and a noun, or nothing if no noun covers all of `names`."""
    telling = [it for it in names if noun_of(it)]
    noun = _noun_for(list(map(noun_of, telling)))
    return (_verb_for(draft, block, telling[0]), *noun) if noun else ()


def _noun_for(nouns: list[Words]) -> Words:
    if len(nouns) < 2:
        return nouns[0] if nouns else ()
    if shared := [word for word in nouns[0] if all(word in noun for noun in nouns)]:
        return (*shared, "info")
    both = (*nouns[0], "and", *nouns[1])
    return both if len(nouns) == 2 and len(both) <= 5 else ()


def _verb_for(draft: Draft, block: Block, name: str) -> str:
    tree, run = draft.tree, block.run
    assignments: list[ast.Assign | ast.AnnAssign] = found_in(tree, run, ast.Assign, ast.AnnAssign)
    values = [it.value for it in assignments if name in map(_target, ast.iter_child_nodes(it))]
    verbs = {word for it in values for word in words_of(label_of(it))[:1]} & _MAKING
    if not values:
        return "update" if name in block.inputs else "find"
    if name in block.inputs:
        return "filter" if {"filter"} == set(map(label_of, values)) else "resolve"
    if _is_collection(values[0]):
        return "collect" if found_in(tree, run, *LOOPS) else "build"
    verb = _verb_of(values, verbs)
    return "find" if verb != "check" and found_in(tree, run, ast.Break) else verb


def _verb_of(values: list[ast.expr | None], verbs: set[str]) -> str:
    if all(isinstance(it, ast.Constant) and isinstance(it.value, bool) for it in values):
        return "check"
    is_made = any(isinstance(it, ast.Call) and label_of(it)[:1].isupper() for it in values)
    return min(verbs) if len(verbs) == 1 else "build" if is_made else "get"


def _target(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else ""


def _is_collection(node: ast.expr | None) -> bool:
    is_made = isinstance(node, ast.Call) and label_of(node) in (
        "list",
        "set",
        "dict",
        "defaultdict",
    )
    return is_made or isinstance(node, ast.List | ast.Set | ast.Dict)
