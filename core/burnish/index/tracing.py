"""From a value back through one function, to a source or a parameter."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from burnish.index.calls import argument_for
from burnish.index.summary import ANY_PART, CallSite, Danger, Origin, Parameter, Trust

# A path, a line, and what happens there.
Steps = tuple[tuple[str, int, str], ...]

_STORED = ("fetch", "read", "load")


class Evidence(NamedTuple):
    """How far a value can be trusted. That of outside data has the `steps` from its source."""

    trust: Trust
    steps: Steps = ()

    def then(self, steps: Steps, limit: Trust = Trust.OUTSIDE) -> "Evidence":
        """Further along its way. Past unknown code, it is at worst the `limit`."""
        trust = min(self.trust, limit)
        return Evidence(trust, self.steps + steps) if trust is Trust.OUTSIDE else Evidence(trust)


_OWN = Evidence(Trust.OWN)


class Demand(NamedTuple):
    """What is asked of a value: its trust given a danger, up to a limit, and the steps after it."""

    danger: int
    limit: Trust = Trust.OUTSIDE
    steps: Steps = ()


class Returned(NamedTuple):
    """What a call gives of its own, and the parameters whose data reaches its result.

    With `checks`, it fails or is false for an argument that holds the danger.
    """

    evidence: Evidence
    parameters: tuple[tuple[Parameter, Demand], ...] = ()
    checks: bool = False


def worst(evidence: Iterable[Evidence]) -> Evidence:
    """The least trusted, by the shortest way."""
    return min(evidence, key=_rank, default=Evidence(Trust.FIXED))


def _rank(evidence: Evidence) -> tuple[int, int, Steps]:
    return -evidence.trust, len(evidence.steps), evidence.steps


class Trace:
    """The `evidence` for some origins in the file at `path`, but for the `parameters` among them.

    `returns` answers for a callee's name and a danger, with None if it is not the project's.
    """

    def __init__(
        self,
        path: str,
        calls: Sequence[CallSite],
        returns: Callable[[str, int], Returned | None],
    ) -> None:
        self.evidence = Evidence(Trust.FIXED)
        self.parameters: list[tuple[str, Demand]] = []
        self._path, self._calls, self._returns = path, calls, returns
        self._work: deque[tuple[Origin, Demand]] = deque()
        self._seen: set[tuple[Origin, int, Trust]] = set()

    def of(self, origins: Iterable[Origin], danger: int) -> "Trace":
        self._add(sorted(origins), Demand(danger))
        while self._work:
            self._follow(*self._work.popleft())
        return self

    def _add(self, origins: Iterable[Origin], demand: Demand) -> None:
        for origin in origins:
            if (key := (origin, demand.danger, demand.limit)) not in self._seen:
                self._seen.add(key)
                self._work.append((origin, demand))

    def _found(self, evidence: Evidence, demand: Demand) -> None:
        if evidence.trust is Trust.OUTSIDE or evidence.trust > self.evidence.trust:
            self.evidence = worst([self.evidence, evidence.then(demand.steps, demand.limit)])

    def _follow(self, origin: Origin, demand: Demand) -> None:
        is_own = origin.trust is Trust.OWN or origin.cleaned & demand.danger
        if is_own or (origin.checks and self._was_checked(origin, demand.danger)):
            self._found(_OWN, demand)
            return
        if origin.taken or origin.cleaned & ANY_PART:
            danger = (
                demand.danger & ~ANY_PART
                if (origin.cleaned | origin.taken) & ANY_PART
                else demand.danger
            )
            demand = demand._replace(danger=danger | origin.taken)
        if origin.call >= 0:
            self._into(self._calls[origin.call], demand)
        elif origin.parameter:
            self.parameters.append((origin.parameter, demand))
        else:
            source = (self._path, origin.line, f"`{origin.label}` comes from outside.")
            self._found(Evidence(origin.trust, (source,)), demand)

    def _was_checked(self, origin: Origin, danger: int) -> bool:
        checkers = (self._returns(self._calls[call].name, danger) for call in origin.checks)
        return any(checker and checker.checks for checker in checkers)

    def _into(self, site: CallSite, demand: Demand) -> None:
        returned = self._returns(site.name, demand.danger)
        if returned is None:
            self._past_unknown(site, demand)
            return
        step = (self._path, site.line, f"`{site.name.rpartition('.')[2]}` gives it.")
        after = demand._replace(steps=(step, *demand.steps))
        self._found(returned.evidence, after)
        for parameter, inner in returned.parameters:
            given = argument_for(site, parameter, keys=bool(inner.danger & Danger.KEY))
            limit = min(inner.limit, demand.limit)
            self._add(given or (), Demand(inner.danger, limit, after.steps))

    def _past_unknown(self, site: CallSite, demand: Demand) -> None:
        is_stored = site.name.rpartition(".")[2].startswith(_STORED) and not site.carries
        self._found(Evidence(Trust.UNKNOWN if is_stored else Trust.OWN), demand)
        if site.carries:
            self._add(site.receiver, demand)
        elif not site.cleans & demand.danger and self.evidence.trust < Trust.UNKNOWN:
            given = (site.receiver, *site.args, *dict(site.keywords).values(), site.spread or ())
            self._add((it for arg in given for it in arg), Demand(demand.danger, Trust.UNKNOWN))
