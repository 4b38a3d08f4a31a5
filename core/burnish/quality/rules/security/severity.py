"""How serious it is to run data, by the evidence of where the data comes from."""

from burnish.index.summary import Trust
from burnish.quality.model.finding import Severity
from burnish.quality.semantic.scope import Scope

_BY_TRUST: dict[Trust, Severity] = {
    Trust.FIXED: "low",
    Trust.OWN: "low",
    Trust.UNKNOWN: "low",
    Trust.CALLER: "high",
    Trust.OUTSIDE: "critical",
}


def presumed(scope: Scope, trust: Trust) -> Trust:
    """A lone text has no project to show where its unknown data comes from, so it is anyone's."""
    return Trust.CALLER if trust is Trust.UNKNOWN and not scope.facts.has_project() else trust


def severity_of(scope: Scope, trust: Trust) -> Severity:
    return _BY_TRUST[presumed(scope, trust)]
