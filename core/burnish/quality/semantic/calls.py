"""A scope's calls, with their targets resolved and their arguments laid out."""

import ast
from dataclasses import dataclass

from burnish.index import api
from burnish.index.summary import FunctionSummary
from burnish.quality.semantic.names import local_part, name_of, symbol_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.tree import path_of
from burnish.quality.semantic.words import table

_PARTIAL = "functools.partial"
_RUNNERS = table(
    "eval exec os.system os.popen subprocess.getoutput pickle.load pickle.loads marshal.loads"
)
_ONLY_HOLDING = table(f"{_PARTIAL} staticmethod callable isinstance getattr hasattr print type id")


@dataclass(eq=False, slots=True)
class Call:
    """`method` is the last part of the name, known even where the `receiver` is not.

    `open_ended` says that `*` or `**` may supply more arguments.
    """

    node: ast.Call
    name: str
    method: str
    receiver: ast.expr | None
    args: list[ast.expr]
    keywords: dict[str, ast.expr]
    open_ended: bool = False

    def argument(self, index: int | None, *names: str) -> ast.expr | None:
        """An argument, given by position or under one of some names."""
        if index is not None and index < len(self.args):
            return self.args[index]
        return next((self.keywords[name] for name in names if name in self.keywords), None)

    @property
    def arguments(self) -> list[ast.expr]:
        return [*self.args, *self.keywords.values()]


def calls_of(scope: Scope) -> dict[ast.AST, Call]:
    """Each call by its node, in source order."""
    return {node: _call(scope, node) for node in scope.tree.all(ast.Call)}


def call_at(scope: Scope, node: ast.AST | None) -> Call | None:
    """The call that a node is, or awaits."""
    if isinstance(node, ast.Await):
        node = node.value
    return scope.get(calls_of).get(node) if isinstance(node, ast.Call) else None


def calls_in(scope: Scope, top: ast.AST) -> list[Call]:
    calls = scope.get(calls_of)
    return [calls[node] for node in scope.tree.find(top, ast.Call)]


def methods_called(scope: Scope) -> frozenset[str]:
    return frozenset(call.method for call in scope.get(calls_of).values())


def taker_of(scope: Scope, node: ast.AST) -> Call | None:
    """The call that has the node as an argument."""
    parent = scope.tree.parent(node)
    if isinstance(parent, ast.keyword):
        return call_at(scope, scope.tree.parent(parent))
    return call_at(scope, parent) if parent and scope.tree.field(node) == "args" else None


def method_on(scope: Scope, node: ast.AST) -> Call | None:
    """The call that has the node as its receiver."""
    parent = scope.tree.parent(node)
    if isinstance(parent, ast.Attribute) and scope.tree.field(parent) == "func":
        return call_at(scope, scope.tree.parent(parent))
    return None


def summary_of(scope: Scope, call: Call) -> FunctionSummary | None:
    """What is known of the function called, if this file or its project defines it."""
    return scope.ask(_summary, call.name, None) if call.name else None


def _summary(scope: Scope, name: str) -> FunctionSummary | None:
    local = local_part(name)
    own = scope.facts.summary(local) if local else None
    indexed = scope.facts.project(api.summary, name)
    if own and indexed:  # The text in hand may be newer, but only the index sees what it calls.
        return own._replace(effect=own.effect or indexed.effect)
    return own or indexed


def indirect_call(scope: Scope, call: Call) -> Call | None:
    """The call that `map(f, xs)`, or a `partial(f, x)` handed to other code, will make.

    A function that runs its argument is taken to be called by whatever it is handed to.
    """
    if call.name == "operator.methodcaller()" and call.args:
        return _named_method(scope, call)
    handed_on = call.name == _PARTIAL and (
        taker_of(scope, call.node) or isinstance(scope.tree.parent(call.node), ast.Return)
    )
    if not call.args or not (handed_on or call.name in {"map", "operator.call"}):
        return _runner_handed_on(scope, call)
    return _later(call, name_of(scope, call.args[0]), call.args[1:])


def _later(call: Call, name: str, args: list[ast.expr]) -> Call:
    method = name.rpartition(".")[2]
    return Call(call.node, name, method, None, args, call.keywords, open_ended=True)


def _named_method(scope: Scope, call: Call) -> Call | None:
    caller = call_at(scope, scope.follow(call.node.func))
    if not caller or not caller.args:
        return None
    name = f"{name_of(scope, call.args[0])}.{text_of(scope, caller.args[0])}"
    return _later(call, name, caller.args[1:])


def _runner_handed_on(scope: Scope, call: Call) -> Call | None:
    if call.name in _ONLY_HOLDING:
        return None
    for given in call.arguments:
        if not isinstance(given, ast.Constant) and (name := name_of(scope, given)) in _RUNNERS:
            others = [other for other in call.arguments if other is not given]
            return _later(call, name, [ast.Tuple(others or [call.node.func], ast.Load())])
    return None


def _call(scope: Scope, node: ast.Call) -> Call:
    function = node.func
    name = name_of(scope, function)
    call = Call(node, name, name.rpartition(".")[2], None, [], {})
    if isinstance(function, ast.Attribute):
        call.receiver = function.value
        if function.attr != "__call__" and (not name or name.endswith("()")):
            call.method = function.attr
    else:
        _preset(scope, call)
    _lay_out(scope, call, node)
    return call


def _preset(scope: Scope, call: Call) -> None:
    """Take over what an alias holds: a bound method's receiver, or a partial's arguments."""
    function = call.node.func
    origin = scope.follow(function)
    if isinstance(origin, ast.Attribute):
        call.receiver = origin.value
        call.method = call.method or origin.attr
    elif isinstance(origin, ast.Call) and name_of(scope, origin.func) == _PARTIAL:
        _lay_out(scope, call, origin)
        del call.args[:1]
    elif symbol := symbol_of(scope, function):
        call.keywords.update((key, ast.Constant(value)) for key, value in symbol.preset)
    if isinstance(function, ast.Name) and not call.method:
        call.method = function.id


def _lay_out(scope: Scope, call: Call, node: ast.Call) -> None:
    for arg in node.args:
        if isinstance(arg, ast.Starred) and isinstance(arg.value, ast.List | ast.Tuple):
            call.args += arg.value.elts
        else:
            call.args.append(arg)
            call.open_ended |= isinstance(arg, ast.Starred)
    for keyword in node.keywords:
        if keyword.arg:
            call.keywords[keyword.arg] = keyword.value
            continue
        mapping = scope.follow(keyword.value)
        call.open_ended |= not isinstance(keyword.value, ast.Dict)
        if isinstance(mapping, ast.Dict):
            keys = [text_of(scope, key) for key in mapping.keys[:32]]
            call.keywords.update(zip(keys, mapping.values, strict=False))
        elif isinstance(mapping, ast.Call) and name_of(scope, mapping.func) == "dict":
            call.keywords.update((k.arg, k.value) for k in mapping.keywords[:32] if k.arg)


def only_use(scope: Scope, node: ast.expr) -> ast.expr:
    """The one read of the variable that a value is assigned to, else the value itself."""
    match scope.tree.parent(node):
        case ast.Assign(targets=[ast.Name(id=name)]) if scope.function:
            reads = scope.bindings.reads.get(name, [])
            return reads[0] if len(reads) == 1 else node
    return node


def own_calls(scope: Scope) -> list[Call]:
    """A function's calls to itself."""
    calls = scope.get(calls_of).values()
    if scope.outer:
        is_method = isinstance(scope.outer.tree.parent(scope.tree.root), ast.ClassDef)
        if is_method or scope.name in scope.bindings.local:
            return []  # The name means something else in there.
        return [call for call in calls if path_of(call.node.func) == scope.name]
    return [call for call in calls if scope.name and local_part(call.name) == scope.qualified]
