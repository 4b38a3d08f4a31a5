"""Queries on how data moves between the project's functions."""

from collections.abc import Iterator

from burnish.index.calls import Caller, argument_for, callers, parameters_of, targets
from burnish.index.lookup import (
    DEPTH,
    Definition,
    ancestors,
    class_at,
    function_at,
    owner_of,
    resolve,
)
from burnish.index.project import Index
from burnish.index.summary import LOCAL, CallSite, Danger, Origins, Parameter, Trust
from burnish.index.tracing import Demand, Evidence, Returned, Trace, worst

# How many calls data is followed through, one inside another.
MAX_CALLS = 7

_RECEIVER = Parameter("self", "receiver")


def returns(
    index: Index, path: str, name: str, danger: int, depth: int = MAX_CALLS
) -> Returned | None:
    """What a call gives, or an attribute holds. None if the project does not define it."""
    is_class = index.ask(resolve, path, name, DEPTH).kind == "class"
    found = () if is_class or depth <= 0 else index.ask(targets, path, name)
    answers = [index.ask(_returned, target, danger, depth - 1) for target in found]
    if not answers:
        return None
    parameters = dict.fromkeys(it for answer in answers for it in answer.parameters)
    evidence = worst(answer.evidence for answer in answers)
    return Returned(evidence, tuple(parameters), all(answer.checks for answer in answers))


def passed(
    index: Index, path: str, parameter: str, danger: int, depth: int = MAX_CALLS
) -> Evidence:
    """What a parameter, named as "<file>.function.name", may hold.

    It counts as anyone's to fill, unless the project shows all of its callers.
    """
    qualified = parameter.removeprefix(LOCAL).rpartition(".")[0]
    function = index.modules[path].functions.get(qualified)
    if function is None or depth <= 0:
        return Evidence(Trust.UNKNOWN if function else Trust.CALLER)
    calling = index.ask(callers, Definition("function", path, qualified))
    evidence = [
        it for call in calling for it in _given(index, call, (path, parameter), danger, depth)
    ]
    is_handed_on = qualified.rpartition(".")[2] in index.ask(_referenced)
    if not (evidence and index.whole) or is_handed_on:
        evidence.append(Evidence(Trust.CALLER))
    return worst(evidence)


def _given(
    index: Index, call: Caller, asked: tuple[str, str], danger: int, depth: int
) -> Iterator[Evidence]:
    function, _, name = asked[1].removeprefix(LOCAL).rpartition(".")
    for parameter in parameters_of(index, call.callee):
        if parameter.name != name:
            continue
        given = argument_for(call.site, parameter, keys=bool(danger & Danger.KEY))
        if given is None:
            yield Evidence(Trust.OWN if parameter.optional else Trust.CALLER)
        elif not given or any((call.path, it.parameter) != asked for it in given):
            step = (call.path, call.site.line, f"It is passed to `{function}` as `{name}`.")
            others = tuple(it for it in given if (call.path, it.parameter) != asked)
            evidence = _closed(index, call.path, call.calls, others, danger, depth - 1)
            yield evidence.then((step,), Trust.OUTSIDE if call.is_likely else Trust.UNKNOWN)


def _traced(
    index: Index, path: str, calls: tuple[CallSite, ...], origins: Origins, danger: int, depth: int
) -> Trace:
    def answer(name: str, kinds: int) -> Returned | None:
        return index.ask(returns, path, name, kinds, depth)

    return Trace(path, calls, answer).of(origins, danger)


def _closed(
    index: Index, path: str, calls: tuple[CallSite, ...], origins: Origins, danger: int, depth: int
) -> Evidence:
    """The evidence for some origins, whoever calls their function."""
    trace = _traced(index, path, calls, origins, danger, depth)
    given = (_from_callers(index, path, name, demand, depth) for name, demand in trace.parameters)
    return worst([trace.evidence, *given])


def _from_callers(index: Index, path: str, name: str, demand: Demand, depth: int) -> Evidence:
    return index.ask(passed, path, name, demand.danger, depth).then(demand.steps, demand.limit)


def _returned(index: Index, target: Definition, danger: int, depth: int) -> Returned:
    if target.kind == "attribute":
        return _held(index, target, danger, depth)
    function = function_at(index, target)
    trace = _traced(index, target.path, function.calls, function.returned, danger, depth)
    own = {f"{LOCAL}{target.name}.{it.name}": it for it in parameters_of(index, target)}
    evidence, parameters = [trace.evidence], []
    for name, demand in trace.parameters:
        if name in own:
            parameters.append((own[name], demand._replace(steps=())))
        else:  # That of a function around this one.
            evidence.append(_from_callers(index, target.path, name, demand, depth))
    return Returned(worst(evidence), tuple(parameters), bool(function.checks & danger))


def _held(index: Index, attribute: Definition, danger: int, depth: int) -> Returned:
    """An object's state is the program's own, unless outside data is seen to go into it."""
    owner, name = owner_of(attribute), attribute.name.rpartition(".")[2]
    if name in class_at(index, owner).harmless:
        return Returned(Evidence(Trust.OWN))
    evidence = worst(
        _closed(index, base.path, calls, origins, danger, depth)
        for base in index.ask(ancestors, owner, DEPTH)
        for calls, origins in index.ask(_stores, base.path).get(f"{base.name}.{name}", ())
    )
    if evidence.trust is not Trust.OUTSIDE:
        evidence = Evidence(Trust.OWN)
    return Returned(evidence, ((_RECEIVER, Demand(danger)),))


def _stores(index: Index, path: str) -> dict[str, list[tuple[tuple[CallSite, ...], Origins]]]:
    """What the methods of a file put into each attribute."""
    found: dict[str, list[tuple[tuple[CallSite, ...], Origins]]] = {}
    for name, function in index.modules[path].functions.items() if path else ():
        for attribute, origins in function.stored:
            key = f"{name.rpartition('.')[0]}.{attribute}"
            found.setdefault(key, []).append((function.calls, origins))
    return found


def _referenced(index: Index) -> frozenset[str]:
    return frozenset().union(*(module.referenced for module in index.modules.values()))
