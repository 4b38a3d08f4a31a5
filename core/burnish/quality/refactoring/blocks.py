"""Whether some statements can move to a function of their own, and what must pass in and out."""

import ast
from dataclasses import dataclass
from typing import Literal

from burnish.quality.refactoring.assigned import Assigned
from burnish.quality.refactoring.exits import always_leaves, exit_after, jumps_out_of
from burnish.quality.refactoring.variables import NO_NAMES, Names, Variables
from burnish.quality.semantic.tree import FUNCTIONS, N, Tree, is_none, label_of
from burnish.quality.semantic.words import mentions, table

# "call": the caller goes on. "return": it returns the result. "test": it does, unless that is None.
Ending = Literal["call", "return", "test"]

_STAYING = (*FUNCTIONS, ast.ClassDef, ast.Global, ast.Nonlocal)
# A file is deleted, a lock freed or a task lost once its last variable has gone.
_KEPT_ALIVE = table("temp tmp temporary tempfile lock open popen socket task future timer ref")
_READS_STACK = table("warn stack extract_stack print_stack format_stack")
_NEVER_NONE = (ast.Tuple, ast.List, ast.Dict, ast.Set, ast.JoinedStr, ast.ListComp, ast.DictComp)


@dataclass(frozen=True)
class Block:
    """`inputs` and `outputs` are in order. `jumps` are the statements that leave it."""

    run: list[ast.stmt]
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    ending: Ending
    jumps: list[ast.stmt]


def found_in(tree: Tree, run: list[ast.stmt], *kinds: type[N]) -> list[N]:
    return [node for statement in run for node in tree.find(statement, *kinds)]


def awaits(tree: Tree, run: list[ast.stmt]) -> bool:
    clauses = found_in(tree, run, ast.comprehension)
    waits: list[ast.AST] = found_in(tree, run, ast.Await, ast.AsyncFor, ast.AsyncWith)
    return bool(waits) or any(clause.is_async for clause in clauses)


def yields(tree: Tree, run: list[ast.stmt]) -> bool:
    """Not those of a lambda, which is a generator of its own."""
    lambdas = found_in(tree, run, ast.Lambda)
    found = found_in(tree, run, ast.Yield, ast.YieldFrom)
    return any(not any(tree.inside(it, inner) for inner in lambdas) for it in found)


def is_central(tree: Tree, run: list[ast.stmt], name: str) -> bool:
    """Whether a run ends by working on a variable, rather than setting it in passing."""
    within = tree.get(Variables).within
    last = max(at for at, it in enumerate(run) if name in within[it].writes | within[it].reads)
    return 4 * sum(map(tree.size, run[last + 1 :])) <= sum(map(tree.size, run))


def movable(tree: Tree, run: list[ast.stmt], responses: Names) -> Block | None:
    """`responses` name the functions that never return None."""
    variables, assigned = tree.get(Variables), tree.get(Assigned)
    jumps = [jump for statement in run for jump in jumps_out_of(tree, statement)]
    if (ending := _ending(tree, run, jumps, responses)) is None:
        return None
    writes = frozenset(variables.mentioned_in(run).writes)
    live = variables.live[run[-1]]
    outputs = NO_NAMES if ending == "return" else writes & live.after
    if writes & live.on_raise or (outputs and jumps) or not outputs <= assigned.after[run[-1]]:
        return None
    inputs = variables.needed(run, outputs) & variables.local
    if not inputs <= assigned.before[run[0]] or _must_stay(tree, run, writes, outputs):
        return None
    return Block(run, _ordered(tree, inputs), _ordered(tree, outputs), ending, jumps)


def _ordered(tree: Tree, names: Names) -> tuple[str, ...]:
    return tuple(it for it in tree.get(_in_order) if it in names)


def _in_order(tree: Tree) -> list[str]:
    variables, names = tree.get(Variables), (it.id for it in tree.all(ast.Name))
    return list(dict.fromkeys([*variables.parameters, *names, *sorted(variables.local)]))


def _ending(
    tree: Tree, run: list[ast.stmt], jumps: list[ast.stmt], responses: Names
) -> Ending | None:
    kinds, then = set(map(type, jumps)), exit_after(tree, run[-1])
    if not jumps:
        return None if always_leaves(run) else "call"
    if kinds != {ast.Return}:
        return "call" if kinds == {ast.Continue} and then == "continue" else None
    values = [jump.value for jump in jumps if isinstance(jump, ast.Return)]
    if then == "return" and all(map(_is_nothing, values)):
        return "call"
    return None if yields(tree, tree.root.body) else _returning(run, values, responses, then)


def _is_nothing(value: ast.expr | None) -> bool:
    return value is None or is_none(value)


def _returning(
    run: list[ast.stmt], values: list[ast.expr | None], responses: Names, then: str
) -> Ending | None:
    if then == "return" or always_leaves(run):
        return "return"
    return "test" if all(_is_never_none(value, responses) for value in values) else None


def _is_never_none(value: ast.expr | None, responses: Names) -> bool:
    if isinstance(value, ast.Call):
        return isinstance(value.func, ast.Name) and value.func.id in responses
    return isinstance(value, _NEVER_NONE) or (
        isinstance(value, ast.Constant) and not is_none(value)
    )


def _must_stay(tree: Tree, run: list[ast.stmt], writes: Names, outputs: Names) -> bool:
    variables = tree.get(Variables)
    reads = variables.mentioned_in(run).reads
    is_deleting = any(isinstance(it.ctx, ast.Del) for it in found_in(tree, run, ast.Name))
    return bool(
        is_deleting
        or found_in(tree, run, *_STAYING)
        or (reads | writes) & variables.shared
        or variables.is_entangled(run)
        or _needs_its_frame(tree, run)
        or _cannot_suspend(tree, run)
        or _drops_a_resource(tree, run, outputs)
        or (writes - outputs) & variables.orphaned_by(run)
    )


def _needs_its_frame(tree: Tree, run: list[ast.stmt]) -> bool:
    calls, handlers = found_in(tree, run, ast.Call), found_in(tree, run, ast.ExceptHandler)
    raises = (it for it in found_in(tree, run, ast.Raise) if it.exc is None)
    if any(not any(tree.inside(it, handler) for handler in handlers) for it in raises):
        return True
    names = (ast.unparse(it.func).lower() for it in calls if label_of(it) in _READS_STACK)
    keywords = {it.arg for it in found_in(tree, run, ast.keyword)}
    return "stacklevel" in keywords or any("log" not in name for name in names)


def _cannot_suspend(tree: Tree, run: list[ast.stmt]) -> bool:
    if not (yields(tree, run) or awaits(tree, run)):
        return False
    if yields(tree, run) and isinstance(tree.root, ast.AsyncFunctionDef):
        return True
    # StopIteration cannot leave a generator or a coroutine, so a handler around the call misses it.
    is_guarded = any(tree.inside(run[0], it) for it in tree.all(ast.Try, ast.With, ast.AsyncWith))
    names = {label_of(it) for it in tree.all(ast.Name, ast.Attribute)}
    return is_guarded and not names.isdisjoint({"next", "__next__", "send", "StopIteration"})


def _drops_a_resource(tree: Tree, run: list[ast.stmt], outputs: Names) -> bool:
    for node in found_in(tree, run, ast.Assign, ast.AnnAssign, ast.NamedExpr):
        names = (it for it in tree.find(node, ast.Name) if isinstance(it.ctx, ast.Store))
        calls = tree.find(node, ast.Call) if any(it.id not in outputs for it in names) else []
        if any(mentions(label_of(call), _KEPT_ALIVE) for call in calls):
            return True
    return False
