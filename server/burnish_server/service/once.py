"""One question from the command line: to the running server, or else to a model loaded for it."""

import json
import secrets
from contextlib import closing, suppress
from dataclasses import asdict
from typing import Any

import httpx

from burnish.extras import require_extra
from burnish.prompt.context import Context
from burnish.prompt.names import Names
from burnish.quality.model.options import Options
from burnish.registry.model_choice import current_model
from burnish.registry.server_file import running_server


def ask_by_hand(
    context: Context, options: Options, names: Names, threads: int | None, budget: int | None
) -> dict[str, Any]:
    """The answer, as `/burnish/suggest` gives it. No process is left running."""
    served = _from_server(context, options, names)
    return served or _from_own_model(context, options, names, threads, budget)


def _from_server(context: Context, options: Options, names: Names) -> dict[str, Any] | None:
    if (address := running_server()) is None:
        return None
    body = asdict(context) | {"by_hand": True, "options": options.as_json(), "names": vars(names)}
    # A window of its own, so that the answer does not depend on what was asked before.
    body["document"] = secrets.token_hex()
    content = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    client = httpx.Client(base_url=address.url, headers=address.headers, trust_env=False)
    with client, suppress(httpx.HTTPError):
        if client.get("/burnish/status").raise_for_status().json()["model"] == current_model():
            response = client.post("/burnish/suggest", content=content, timeout=None)
            return dict(response.raise_for_status().json())
    return None


def _from_own_model(
    context: Context, options: Options, names: Names, threads: int | None, budget: int | None
) -> dict[str, Any]:
    require_extra("serve")
    from burnish_server.service.host import HostOptions, ModelHost
    from burnish_server.suggest.suggester import Question

    host = ModelHost(HostOptions(threads, budget))
    with closing(host.worker):
        host.start_changing_model(None).result()
        question = Question(context, by_hand=True, options=options, names=names)
        return host.submit(lambda suggester: host.answer(suggester, question)).result.result()
