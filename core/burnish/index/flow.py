"""Queries on how data moves between the project's functions."""

from collections.abc import Iterator

from burnish.index.api import signature
from burnish.index.calls import Caller, argument_for, callers, constructions, parameters_of, targets
from burnish.index.lookup import (
    DEPTH,
    Definition,
    ancestors,
    class_at,
    function_at,
    owner_of,
    resolve,
    value_of,
)
from burnish.index.project import Index
from burnish.index.summary import (
    CHANGED,
    LOCAL,
    PARSED,
    CallSite,
    Danger,
    Origins,
    Parameter,
    Trust,
)
from burnish.index.tracing import Demand, Evidence, Returned, Trace, worst

# How many calls data is followed through, one inside another.
MAX_CALLS = 7
_MAX_STEPS_INTO_STATE = 4

_RECEIVER = Parameter("self", "receiver")
_OWN = Returned(Evidence(Trust.OWN))


def returns(
    index: Index, path: str, name: str, danger: int, depth: int = MAX_CALLS
) -> Returned | None:
    """What a call gives, or an attribute holds. None if the project does not define it."""
    if name.endswith(PARSED):
        return None if _is_model(index, path, name.removesuffix(f".{PARSED}")) else _OWN
    is_class = index.ask(resolve, path, name, DEPTH).kind == "class"
    found = () if is_class or depth <= 0 else index.ask(targets, path, name)
    answers = [index.ask(_returned, target, danger, depth - 1) for target in found]
    if not answers:
        return None
    parameters = dict.fromkeys(it for answer in answers for it in answer.parameters)
    evidence = worst(answer.evidence for answer in answers)
    return Returned(
        evidence,
        tuple(parameters),
        all(it.checks for it in answers),
        all(it.inspects for it in answers),
    )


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
        return _OWN if danger & CHANGED else _held(index, target, danger, depth)
    function = function_at(index, target)
    origins = function.changed if danger & CHANGED else function.returned
    trace = _traced(index, target.path, function.calls, origins, danger & ~CHANGED, depth)
    own = {f"{LOCAL}{target.name}.{it.name}": it for it in parameters_of(index, target)}
    evidence, parameters = [trace.evidence], []
    for name, demand in trace.parameters:
        if name in own:
            parameters.append((own[name], demand._replace(steps=())))
        else:  # That of a function around this one.
            evidence.append(_from_callers(index, target.path, name, demand, depth))
    return Returned(
        worst(evidence), tuple(parameters), bool(function.checks & danger), function.inspects
    )


def _held(index: Index, attribute: Definition, danger: int, depth: int) -> Returned:
    """An object's state is the program's own, unless outside data is seen to go into it."""
    owner, name = owner_of(attribute), attribute.name.rpartition(".")[2]
    indexed = class_at(index, owner)
    if name in indexed.harmless or _is_enum(
        index, value_of(index, owner.path, indexed.members[name])
    ):
        return _OWN
    evidence = worst(
        _closed(index, path, calls, origins, danger, depth)
        for path, calls, origins in _put_into(index, owner, name)
    )
    # All objects of a class count as one, so a long way in is too seldom a real one.
    if evidence.trust is not Trust.OUTSIDE or len(evidence.steps) > _MAX_STEPS_INTO_STATE:
        evidence = Evidence(Trust.OWN)
    return Returned(evidence, ((_RECEIVER, Demand(danger)),))


def _put_into(
    index: Index, owner: Definition, name: str
) -> Iterator[tuple[str, tuple[CallSite, ...], Origins]]:
    """What its methods assign to an attribute, and what a dataclass is given for it."""
    for base in index.ask(ancestors, owner, DEPTH):
        for calls, origins in index.ask(_stores, base.path).get(f"{base.name}.{name}", ()):
            yield base.path, calls, origins
    is_field = class_at(index, owner).fields is not None
    made = signature(index, owner.path, LOCAL + owner.name) if is_field else None
    for parameter in (it for it in made.parameters if it.name == name) if made else ():
        for call in constructions(index, owner):
            yield call.path, call.calls, argument_for(call.site, parameter) or ()


def _is_enum(index: Index, found: Definition) -> bool:
    is_class = found.kind in ("class", "instance")
    line = ancestors(index, Definition("class", found.path, found.name)) if is_class else ()
    return any(it.kind == "external" and it.name.startswith("enum.") for it in line)


def _is_model(index: Index, path: str, name: str) -> bool:
    """An enum holds no text of the request's, and an alias stands for a dependency."""
    found = index.ask(resolve, path, name, DEPTH)
    is_same = found.name.rpartition(".")[2] == name.rpartition(".")[2]
    return found.kind == "class" and is_same and not _is_enum(index, found)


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
