"""How serious it is to run data, by where the data comes from."""

from burnish.quality.model.finding import Severity
from burnish.quality.semantic.taint import Trust

BY_TRUST: dict[Trust, Severity] = {
    Trust.FIXED: "low",
    Trust.OWN: "low",
    Trust.UNKNOWN: "high",
    Trust.CALLER: "high",
    Trust.OUTSIDE: "critical",
}
