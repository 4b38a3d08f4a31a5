"""What suggestions lack with a model, in the words of the status."""

from burnish.prompt.formats import format_for
from burnish_server.endpoint.model import Endpoint
from burnish_server.inference.engine import Engine

NO_PROBABILITIES = "Its server gives no log-probabilities, so it suggests only when asked by hand."
_NO_SUFFIX = "It cannot read the code after the cursor."
_ENDPOINT = "On your own server it has no adapters, steering or reading ahead."


def limits_of(model: Engine | Endpoint) -> str:
    """A sentence for each. Empty if there is none."""
    found = [] if format_for(model.vocabulary).reads_suffix else [_NO_SUFFIX]
    if isinstance(model, Endpoint):
        found += [_ENDPOINT] if model.gives_probabilities else [_ENDPOINT, NO_PROBABILITIES]
    return " ".join(found)
