"""The fields of the routes' answers, one fact a line. Run as a module, it prints them."""

import json
import tempfile
from itertools import islice
from pathlib import Path

from burnish.prompt.context import Context
from burnish.quality.model.options import Options
from burnish_server.convert.model import convert_model
from burnish_server.suggest.generate import Candidate
from burnish_server.suggest.guard import check
from tests.random_model import make_random_qwen
from tests.serving import serving

COMPLETION = {"prompt": "x =", "max_tokens": 2, "temperature": 0, "echo": True, "logprobs": 0}
INFILL = {"input_prefix": "x =", "input_suffix": "", "n_predict": 2, "temperature": 0}
PLACE = {"prefix": "# ", "pieces": [{"path": "b.py", "text": "y = 1"}]}


def field_names(value, above=""):
    """Each key, after those of the objects around it. A list has the keys of its items."""
    if isinstance(value, list):
        for item in value:
            yield from field_names(item, above)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield above + key
            yield from field_names(item, f"{above}{key}.")


def events(server, method, route, body=None, most=None):
    with server.http.stream(method, route, json=body) as response:
        lines = (line for line in response.iter_lines() if line.startswith("data: {"))
        return [json.loads(line.removeprefix("data: ")) for line in islice(lines, most)]


def whole_answers(server):
    for route in ("/health", "/v1/models", "/burnish/status"):
        yield route, server.http.get(route).json()
    for route, body in {
        "/v1/completions": COMPLETION,
        "/infill": INFILL,
        "/burnish/suggest": PLACE,
        "/burnish/model": {"name": server.status()["model"]},
    }.items():
        yield route, server.post(route, **body)


def suggestion_fields():
    """A random model suggests nothing, so the guard is handed a weak text."""
    [weak] = check(Context("a.py", "x = ", "\n"), [Candidate("eval(input())", 1)], Options())
    return set(field_names(weak.as_json(), "answer /burnish/suggest suggestions."))


def streams(server):
    yield "/burnish/events", events(server, "GET", "/burnish/events", most=2)
    with_usage = COMPLETION | {"stream_options": {"include_usage": True}}
    for route, body in {"/v1/completions": with_usage, "/infill": INFILL}.items():
        yield route, events(server, "POST", route, body | {"stream": True})


def answers(home, model):
    """The facts, from a server that is started in an empty home folder."""
    # A damaged history gives the event stream a notice.
    (home / "adapters").mkdir()
    (home / "adapters" / "active.json").write_text("[{")
    with serving(home, model) as server:
        found = [(f"answer {route}", value) for route, value in whole_answers(server)]
        found += [(f"event {route}", value) for route, value in streams(server)]
        found.append(("refusal", server.http.post("/infill", json={}).json()))
    served = {f"{kind} {name}" for kind, value in found for name in field_names(value)}
    return served | suggestion_fields()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        gguf = Path(scratch, "tiny.gguf")
        convert_model(make_random_qwen(Path(scratch, "tiny")), gguf, "f16")
        print(*sorted(answers(Path(scratch), gguf)), sep="\n")
