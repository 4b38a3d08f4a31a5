"""One pass through a function's statements, along the branches that its constants leave open."""

import ast
from collections.abc import Callable
from typing import Any

from burnish.index.summary import Danger
from burnish.quality.semantic.calls import call_at
from burnish.quality.semantic.changes import changes_in
from burnish.quality.semantic.flow import may_exit
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.expressions import Evaluator, combined, leaves_the_host_open
from burnish.quality.semantic.taint.guards import shown_by_call
from burnish.quality.semantic.taint.inputs import parameter_value
from burnish.quality.semantic.taint.results import iterated
from burnish.quality.semantic.taint.state import DataFlow, State
from burnish.quality.semantic.taint.values import OWN, Value, as_result, cleaned, mixed, truth_of
from burnish.quality.semantic.taint.variables import Changes
from burnish.quality.semantic.tree import FUNCTIONS, label_of, ladder
from burnish.quality.syntax.budget import check_budget

# A loop is gone through twice, so that one round's data reaches the next. Deeper ones only once.
_MAX_REPEATED_LOOPS = 3
_BUDGET_EVERY = 64


def data_flow(scope: Scope) -> DataFlow:
    """Use it through `scope.get`."""
    state = State(scope, scope.outer.get(data_flow) if scope.outer else None)
    _Walk(state).run()
    variables = state.flow.variables
    variables.update(state.around.variables if state.around else {})
    for place, value in state.variables.assigned if len(scope.tree.all(*FUNCTIONS)) > 1 else ():
        variables[place] = mixed((variables.get(place, value), value))
    return state.flow


class _Walk:
    """Each method for a statement says whether the next one can be reached."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._scope = state.scope
        self._variables = state.variables
        self._evaluator = Evaluator(state)
        self._value = self._evaluator.value
        self._loops = 0
        self._steps = 0

    def run(self) -> None:
        if function := self._scope.function:
            for part in (*function.decorator_list, function.args):
                self._value(part)
        for name, bindings in self._scope.bindings.local.items():
            if bindings[0].kind == "parameter":
                self._variables.assign(name, parameter_value(self._state, bindings[0]))
        if self._block(self._scope.tree.root.body):
            self._state.note_way_out()

    def _block(self, block: list[ast.stmt]) -> bool:
        for statement in block:
            self._steps += 1
            if not self._steps % _BUDGET_EVERY:
                check_budget()
            if not _RULES.get(type(statement), _Walk._plain)(self, statement):
                return False
        return True

    def _branch(self, block: list[ast.stmt], start: int, ends: list[Changes]) -> None:
        """Run a block, and note how it ends, as changes since a mark."""
        if self._block(block) and not (block and may_exit(block[-1])):
            ends.append(self._variables.since(start))

    def _merged(self, start: int, ends: list[Changes]) -> bool:
        self._variables.undo(start)
        self._variables.merge(ends)
        return bool(ends)

    def _plain(self, node: ast.stmt) -> bool:
        self._value(node)
        return not isinstance(node, ast.Raise | ast.Break | ast.Continue)

    def _defined(self, _node: ast.stmt) -> bool:
        return True

    def _class(self, node: ast.ClassDef) -> bool:
        mark = self._variables.mark()
        self._value(node)
        self._block(node.body)
        self._variables.undo(mark)
        return True

    def _expression(self, node: ast.Expr) -> bool:
        self._value(node.value)
        call = call_at(self._scope, node.value)
        if call and call.method not in {"match", "fullmatch", "search", "startswith", "endswith"}:
            self._state.narrow(shown_by_call(self._scope, call, True))
        return True

    def _assignment(self, node: ast.Assign | ast.AnnAssign) -> bool:
        if node.value:
            value = self._value(node.value)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self._evaluator.assign(target, value)
        return True

    def _augmented(self, node: ast.AugAssign) -> bool:
        before, added = self._value(node.target), self._value(node.value)
        is_open = any(map(leaves_the_host_open, before.choices))
        if isinstance(node.op, ast.Add) and not is_open and added.items is None:
            added = cleaned(added, Danger.HOST)
        self._evaluator.assign(node.target, combined(node.op, before, added))
        return True

    def _return(self, node: ast.Return) -> bool:
        flow, value = self._state.flow, self._value(node.value)
        flow.returned = mixed(
            (flow.returned, as_result(value) if isinstance(node.value, ast.Tuple) else value)
        )
        if node.value is None or truth_of(value) is not False:
            if node.value:
                self._evaluator.assume(node.value, True)
            self._state.note_way_out()
        return False

    def _assert(self, node: ast.Assert) -> bool:
        self._value(node)
        self._evaluator.assume(node.test, True)
        return True

    def _if(self, first: ast.If) -> bool:
        start, rungs = self._variables.mark(), ladder(first)
        ends: list[Changes] = []
        for rung in rungs:
            truth = truth_of(self._value(rung.test))
            if truth is not False:
                mark = self._variables.mark()
                self._evaluator.assume(rung.test, True)
                self._branch(rung.body, start, ends)
                self._variables.undo(mark)
            if truth:
                return self._merged(start, ends)
            self._evaluator.assume(rung.test, False)
        self._branch(rungs[-1].orelse, start, ends)
        return self._merged(start, ends)

    def _match(self, node: ast.Match) -> bool:
        subject, start = self._value(node.subject), self._variables.mark()
        ends: list[Changes] = []
        for case in node.cases:
            fits = _fits(case.pattern, subject)
            if fits is not False:
                self._case(node.subject, case)
                self._branch(case.body, start, ends)
                self._variables.undo(start)
            if fits and case.guard is None:
                return self._merged(start, ends)
        return self._merged(start, [*ends, {}])

    def _case(self, subject: ast.expr, case: ast.match_case) -> None:
        for part in self._scope.tree.walk(case.pattern):
            if name := getattr(part, "name", None) or getattr(part, "rest", None):
                self._variables.assign(name, Value(self._state.seen(subject).origins))
        if _constants(case.pattern) is not None:
            self._state.narrow([(subject, Danger.EVERY)])
        self._value(case.guard)

    def _loop(self, node: ast.For | ast.AsyncFor | ast.While) -> bool:
        variables, tree = self._variables, self._scope.tree
        self._value(None if isinstance(node, ast.While) else node.iter)
        for name in {it.id: None for it in tree.find(node, ast.Name)}:
            known = variables.values.get(name, OWN)
            if (known.choices or known.items is not None) and changes_in(tree, node, name, 1):
                variables.narrow(name, Value(known.origins))
        self._loops += 1
        if self._round(node) and self._loops <= _MAX_REPEATED_LOOPS:
            self._round(node)
        self._loops -= 1
        start = variables.mark()
        ends: list[Changes] = [{}] if node.orelse else []
        self._branch(node.orelse, start, ends)
        return self._merged(start, ends)

    def _round(self, node: ast.For | ast.AsyncFor | ast.While) -> bool:
        """Whether the next round may see data that this one did not."""
        variables = self._variables
        start, made = variables.mark(), len(variables.assigned)
        if isinstance(node, ast.While):
            self._value(node.test)
            self._evaluator.assume(node.test, True)
        else:
            self._evaluator.assign(node.target, iterated(self._state, node.iter))
        is_straight = self._block(node.body) and not self._scope.tree.find(
            node, ast.Break, ast.Continue
        )
        ending = [*variables.since(start).items()] if is_straight else variables.assigned[made:]
        variables.undo(start)
        return variables.allow(ending)

    def _try(self, node: ast.Try | ast.TryStar) -> bool:
        variables = self._variables
        start, made = variables.mark(), len(variables.assigned)
        ends: list[Changes] = []
        if self._block(node.body):
            self._branch(node.orelse, start, ends)
        tried = variables.assigned[made:]
        for handler in node.handlers:
            variables.undo(start)
            variables.allow(tried)
            if handler.name:
                variables.assign(handler.name, OWN)
            self._branch(handler.body, start, ends)
        goes_on = self._merged(start, ends)
        if node.finalbody and not goes_on:
            variables.allow(variables.assigned[made:])
        return self._block(node.finalbody) and goes_on

    def _with(self, node: ast.With | ast.AsyncWith) -> bool:
        for item in node.items:
            value = self._value(item.context_expr)
            if item.optional_vars:
                self._evaluator.assign(item.optional_vars, value)
        swallows = any(
            label_of(it.context_expr).lower().endswith(("suppress", "raises")) for it in node.items
        )
        return self._block(node.body) or swallows


def _constants(pattern: ast.pattern) -> list[object] | None:
    """The constants that a pattern matches, or None if it can match something else."""
    match pattern:
        case ast.MatchValue(ast.Constant(value)) | ast.MatchSingleton(value):
            return [value]
        case ast.MatchOr(patterns):
            each = [_constants(it) for it in patterns]
            return None if None in each else [it for part in each for it in part or ()]
    return None


def _fits(pattern: ast.pattern, subject: Value) -> bool | None:
    """None if it is not known."""
    if isinstance(pattern, ast.MatchAs) and pattern.pattern is None:
        return True
    constants = _constants(pattern)
    outcomes = {it in constants for it in subject.choices} if constants is not None else set()
    return outcomes.pop() if len(outcomes) == 1 else None


_RULES: dict[type[ast.AST], Callable[[_Walk, Any], bool]] = {
    ast.Expr: _Walk._expression,
    ast.AugAssign: _Walk._augmented,
    ast.Return: _Walk._return,
    ast.Assert: _Walk._assert,
    ast.If: _Walk._if,
    ast.Match: _Walk._match,
    ast.ClassDef: _Walk._class,
    **dict.fromkeys((ast.Assign, ast.AnnAssign), _Walk._assignment),
    **dict.fromkeys((ast.For, ast.AsyncFor, ast.While), _Walk._loop),
    **dict.fromkeys((ast.Try, ast.TryStar), _Walk._try),
    **dict.fromkeys((ast.With, ast.AsyncWith), _Walk._with),
    **dict.fromkeys((*FUNCTIONS, ast.Import, ast.ImportFrom, ast.Pass), _Walk._defined),
}
