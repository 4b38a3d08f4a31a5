"""For `burnish doctor`: load the model in use, write a few tokens, and print what came of it."""

import json
import sys
from contextlib import closing

from burnish.errors import BurnishError
from burnish_server.endpoint.client import EndpointClient
from burnish_server.inference.device import device_of
from burnish_server.inference.engine import Engine
from burnish_server.inference.raw import RawOptions, write
from burnish_server.inference.sampling import Sampling
from burnish_server.models.choice import Model, resolve_served


def probe(prompt: str, count: int) -> dict[str, object]:
    """How many of `count` tokens the model wrote after the prompt, and where it ran."""
    model = resolve_served()
    if not isinstance(model, Model):
        with closing(EndpointClient(model)) as client:
            written = len(list(client.complete(prompt, count, None)))
        return {"model": client.model, "tokens": written, "device": f"at {model.url}"}
    with Engine(model.gguf) as engine:
        tokens = [*engine.vocabulary.opening, *engine.vocabulary.encode(prompt)]
        steps = list(write(engine, tokens, RawOptions(count, Sampling(temperature=0))))
        written = sum(step.token is not None for step in steps)
        return {"model": model.name, "tokens": written, "device": device_of(engine.model)}


def main() -> None:
    """The arguments are those of `probe`."""
    try:
        print(json.dumps(probe(sys.argv[1], int(sys.argv[2]))))
    except BurnishError as error:
        print(json.dumps({"error": str(error)}))


if __name__ == "__main__":
    main()
