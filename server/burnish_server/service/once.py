"""One question from the command line: to the running server, or else to a model loaded for it."""

import json
import secrets
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from typing import Any

import httpx

from burnish.extras import require_extra
from burnish.prompt.context import Context
from burnish.prompt.names import Names
from burnish.quality.model.options import Options
from burnish.registry.model_choice import current_model
from burnish.registry.server_file import running_server


@dataclass(frozen=True)
class CursorOnDisk:
    """A cursor, with its project's rule settings, names and `project_key`."""

    context: Context
    options: Options
    names: Names
    project: str


def ask_by_hand(cursor: CursorOnDisk, threads: int | None, budget: int | None) -> dict[str, Any]:
    """The answer, as `/burnish/suggest` gives it. No process is left running."""
    return _from_server(cursor) or _from_own_model(cursor, threads, budget)


def _from_server(cursor: CursorOnDisk) -> dict[str, Any] | None:
    if (address := running_server()) is None:
        return None
    body = asdict(cursor.context) | {"by_hand": True, "project": cursor.project}
    body |= {"options": cursor.options.as_json(), "names": vars(cursor.names)}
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
    cursor: CursorOnDisk, threads: int | None, budget: int | None
) -> dict[str, Any]:
    require_extra("serve")
    from burnish_server.service.host import HostOptions, ModelHost
    from burnish_server.suggest.suggester import Question

    host = ModelHost(HostOptions(threads, budget))
    with closing(host.worker):
        host.start_changing_model(None).result()
        question = Question(
            cursor.context, by_hand=True, options=cursor.options, names=cursor.names
        )
        job = host.submit(lambda suggester: host.answer(suggester, question), cursor.project)
        return job.result.result()
