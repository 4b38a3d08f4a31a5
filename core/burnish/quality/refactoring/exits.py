"""Where control goes when a block ends."""

import ast

from burnish.quality.semantic.tree import FUNCTIONS, Tree

LOOPS = (ast.For, ast.AsyncFor, ast.While)


def always_leaves(block: list[ast.stmt]) -> bool:
    """Whether no way through a block gets to the statement after it."""
    match block[-1] if block else None:
        case ast.Return() | ast.Raise() | ast.Continue() | ast.Break():
            return True
        case ast.If(body=body, orelse=otherwise):
            return always_leaves(body) and always_leaves(otherwise)
        case ast.Try(body=body, handlers=handlers, orelse=otherwise):
            is_done = always_leaves(body) or always_leaves(otherwise)
            return is_done and all(always_leaves(handler.body) for handler in handlers)
    return False


def exit_after(tree: Tree, statement: ast.AST) -> str:
    """ "return" or "continue", if that would change nothing right after the statement; else ""."""
    if tree.block(statement)[-1] is not statement:
        return ""
    parent, field = tree.parent(statement), tree.field(statement)
    if isinstance(parent, FUNCTIONS):
        return "return"
    if isinstance(parent, LOOPS) and field == "body":
        return "continue"
    if isinstance(parent, ast.ExceptHandler | ast.match_case):
        parent, field = tree.parent(parent), ""
    # A jump would skip a `try`'s `else`, and in `finally` it would swallow an exception.
    if isinstance(parent, ast.Try) and (
        field == "finalbody" or (field == "body" and parent.orelse)
    ):
        return ""
    if parent is None or isinstance(parent, ast.TryStar | ast.ClassDef):
        return ""
    return exit_after(tree, parent)


def _is_loop_body(parent: ast.AST, field: str) -> bool:
    return field == "body" and isinstance(parent, LOOPS)


def loops_around(tree: Tree, node: ast.AST) -> list[ast.AST]:
    """Innermost first."""
    return list(tree.around(node, _is_loop_body))


def jumps_out_of(tree: Tree, statement: ast.stmt) -> list[ast.stmt]:
    """The `return`, `break` and `continue` statements that leave a statement."""
    jumps: list[ast.stmt] = [*tree.find(statement, ast.Break, ast.Continue)]
    leaving = [
        jump
        for jump in jumps
        if not any(tree.inside(loop, statement) for loop in loops_around(tree, jump)[:1])
    ]
    return [*tree.find(statement, ast.Return), *leaving]
