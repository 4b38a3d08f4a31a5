"""Parameters for the constants in which the copies of a block differ."""

import ast
from dataclasses import replace
from itertools import chain, count
from keyword import kwlist

from burnish.quality.refactoring.blocks import Block
from burnish.quality.refactoring.copies import Copy
from burnish.quality.refactoring.draft import Draft, Splice
from burnish.quality.refactoring.exits import jumps_out_of
from burnish.quality.refactoring.variables import Variables
from burnish.quality.semantic.names import BUILTINS
from burnish.quality.semantic.tree import Tree, label_of
from burnish.quality.semantic.words import words_of


def generalised(copy: Copy, block: Block, holes: list[list[int]]) -> tuple[Draft, Block]:
    """The copy with a new parameter in each group of holes."""
    draft, nodes = copy.draft, copy.nodes
    names = _free_names(copy, [nodes[group[0]] for group in holes])
    places = {nodes[at]: name for name, group in zip(names, holes, strict=True) for at in group}
    after = _with_names(draft, places)
    same = (after.tree.nodes[draft.tree.position[it]] for it in copy.run)
    run = [it for it in same if isinstance(it, ast.stmt)]
    jumps = [jump for it in run for jump in jumps_out_of(after.tree, it)]
    return after, replace(block, run=run, jumps=jumps, inputs=(*block.inputs, *names))


def _with_names(draft: Draft, places: dict[ast.AST, str]) -> Draft:
    spans = {draft.offsets(it): name for it, name in places.items() if isinstance(it, ast.expr)}
    text = draft.source.text
    for (start, end), name in sorted(spans.items(), reverse=True):
        # A string needs no space beside a keyword, as in `in"ab"`.
        gaps = [" " * it.isalnum() for it in (text[start - 1], text[end : end + 1])]
        text = "".join((text[:start], name.join(gaps), text[end:]))
    return draft.after(Splice(draft.first, draft.last, text.split("\n")[draft.first - 1 :]))


def _free_names(copy: Copy, holes: list[ast.AST]) -> list[str]:
    tree, names = copy.draft.tree, list[str]()
    inner = (getattr(it, "id", "") for it in copy.nodes)
    taken = {
        *BUILTINS,
        *kwlist,
        *inner,
        *(it.arg for it in tree.all(ast.arg)),
        *tree.get(Variables).local,
    }
    for hole in holes:
        kind = _kind_of(tree, hole)
        ideas = chain(
            [_role_of(tree, hole), kind, f"other_{kind}"], map(f"{kind}_{{}}".format, count(3))
        )
        names.append(next(it for it in ideas if it.isidentifier() and it not in taken))
        taken.add(names[-1])
    return names


def _role_of(tree: Tree, node: ast.AST) -> str:
    """The keyword, attribute or key that gets a value."""
    match tree.parent(node):
        case ast.keyword(arg=str(name)) | ast.Assign(targets=[ast.Attribute(attr=name)]):
            return name.strip("_")
        case ast.Dict(keys=keys, values=values) if isinstance(node, ast.expr) and node in values:
            return "_".join(words_of(label_of(keys[values.index(node)])))
    return ""


def _kind_of(tree: Tree, node: ast.AST) -> str:
    parent, value = tree.parent(node), getattr(node, "value", None)
    if isinstance(node, ast.Name):
        return "constant" if node.id.isupper() else "class_"
    if isinstance(parent, ast.Subscript) or label_of(parent) in ("get", "pop", "getattr"):
        return "key"
    if isinstance(value, str):
        return "message" if " " in value.strip() else "name" if value.isidentifier() else "text"
    return {bool: "flag", int: "number", float: "number"}.get(type(value), "value")
