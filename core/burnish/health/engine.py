"""Whether the model really writes. Being installed and downloaded does not show that."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from typing import Any

from burnish.errors import BurnishError
from burnish.extras import missing_modules
from burnish.health import serving
from burnish.health.part import Part
from burnish.registry.model_choice import current_model
from burnish.registry.server_file import running_server
from burnish.system.home import home_folder
from burnish.wording import counted

_PROMPT = "def add(first, second):\n    return"
_TOKENS = 4
_SERVER_SECONDS = 30


def engine(*, repair: bool = False) -> Part:
    """Write a few tokens. Only `repair` uses the network, and forgets what crashes turned off."""
    if missing_modules("serve"):
        return Part("warning", "not tried, as the serve extra is not installed")
    if not repair and not serving.has_model():
        return Part("warning", "not tried, as no model is here", "`burnish doctor --repair`")
    for remembered in home_folder("models").glob("fallback-*.json") if repair else ():
        remembered.unlink(missing_ok=True)
    trial = _ask_server() or _run_probe(download=repair)
    if "error" in trial:
        raise BurnishError(trial["error"])
    if not trial["tokens"]:
        step = "Choose another with `burnish models use`."
        return Part("failed", f"{trial['model']} loads, but writes nothing", step)
    written = counted(trial["tokens"], "token")
    return Part("ok", f"{trial['model']} wrote {written}, {trial['device']}")


def _ask_server() -> dict[str, Any] | None:
    """A second copy of the model might not fit on the GPU beside a running server's."""
    import httpx

    if (address := running_server()) is None:
        return None
    client = httpx.Client(
        base_url=address.url, headers=address.headers, timeout=_SERVER_SECONDS, trust_env=False
    )
    with client, suppress(httpx.HTTPError, ValueError, KeyError):
        status = client.get("/burnish/status", timeout=serving.ANSWER_SECONDS).json()
        if status["state"] == "ready" and status["model"] == current_model():
            body = {"prompt": _PROMPT, "max_tokens": _TOKENS, "temperature": 0}
            usage = client.post("/v1/completions", json=body).json()["usage"]
            return dict(status, tokens=usage["completion_tokens"])
    return None


def _run_probe(*, download: bool) -> dict[str, Any]:
    done = subprocess.run(
        [sys.executable, "-P", "-m", "burnish_server.commands.probe", _PROMPT, str(_TOKENS)],
        env=os.environ | ({} if download else {"HF_HUB_OFFLINE": "1"}),
        stdout=subprocess.PIPE,
        # A download shows its progress there.
        stderr=None if download else subprocess.PIPE,
        check=False,
    )
    if done.returncode:
        said = (done.stderr or b"").decode(errors="replace").strip().rpartition("\n")[2]
        raise RuntimeError(said or f"the trial ended with status {done.returncode}")
    return dict(json.loads(done.stdout))
