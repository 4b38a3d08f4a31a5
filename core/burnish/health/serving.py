"""The parts that suggestions need."""

import sys
from pathlib import Path

from burnish.extras import Extra, has_cpu_torch, install_line, missing_modules
from burnish.health.part import Part
from burnish.registry.endpoint_name import is_endpoint
from burnish.registry.model_catalogue import CATALOGUE, too_large_to_train
from burnish.registry.model_choice import AUTO, current_model, read_choice, requested_model
from burnish.registry.server_file import running_server, server_log
from burnish.system.gpu import describe_training, gpu_memory, nvidia_cards, why_no_gpu_here

_PURPOSE: dict[Extra, str] = {"serve": "suggestions", "train": "training"}
_PULL = "`burnish models pull` fetches it now."
ANSWER_SECONDS = 5


def extra(name: Extra) -> Part:
    """Whether an optional part is installed."""
    if missing := missing_modules(name):
        detail = f"no {_PURPOSE[name]} here without {', '.join(missing)}"
        return Part("warning", detail, install_line(name))
    return Part("ok", f"installed, for {_PURPOSE[name]}")


def training() -> Part:
    """Whether training is installed, and where it would run."""
    if (part := extra("train")).state != "ok":
        return part
    has_cuda = not has_cpu_torch()
    cards, refusal = [card.name for card in nvidia_cards()], why_no_gpu_here()
    detail = f"{part.detail} {describe_training(refusal, has_cuda, cards, sys.platform)}"
    if cards and not (has_cuda or refusal):
        return Part("warning", detail, "Or install a torch with CUDA, as pytorch.org describes.")
    return Part("ok", detail)


def model() -> Part:
    """Whether the chosen model is on this machine. This uses no network."""
    name, choice = current_model(), read_choice()
    if name is None:
        return Part("warning", "none yet; one is chosen and downloaded on first use", _PULL)
    if is_endpoint(name) or Path(name).exists():
        return Part("ok", name)
    if name not in CATALOGUE and (name.endswith(".gguf") or name.count("/") != 1):
        detail = f"{name} is not a file, a folder, a hub id or a catalogue name"
        return Part("failed", detail, "Choose one from `burnish models list`; check BURNISH_MODEL.")
    if not _is_downloaded(name):
        return Part("warning", f"{name} is not downloaded yet", _PULL)
    if requested_model() == AUTO and choice.wanted:
        detail = f"{name}, in place of {choice.wanted}: {choice.reason}"
        return Part("warning", detail, f"`burnish models use {choice.wanted}` tries again.")
    if name in CATALOGUE and (warning := too_large_to_train(CATALOGUE[name], gpu_memory())):
        return Part("warning", *warning.split(". ", 1))
    return Part("ok", name)


def has_model() -> bool:
    """Whether the chosen model can be loaded with no download."""
    name = current_model()
    return name is not None and (is_endpoint(name) or Path(name).exists() or _is_downloaded(name))


def server() -> Part:
    """Ask the inference server, if one is running, how it is."""
    import httpx

    address = running_server()
    if address is None:
        return Part("ok", "not running; an editor starts it when it is needed")
    restart = f"See {server_log()}. After `burnish serve --stop`, an editor starts a new one."
    try:
        answer = httpx.get(
            f"{address.url}/burnish/status",
            headers=address.headers,
            timeout=ANSWER_SECONDS,
            trust_env=False,
        )
        status = answer.raise_for_status().json()
    except (httpx.HTTPError, ValueError) as error:
        return Part("failed", f"process {address.pid} gives no answer: {error}", restart)
    if status["state"] == "failed":
        return Part("failed", status["detail"], restart)
    return Part("ok", f"{status['state']} at {address.url}, process {address.pid}")


def _is_downloaded(name: str) -> bool:
    if "huggingface_hub" in missing_modules("serve"):
        return False
    from huggingface_hub import constants

    entry = CATALOGUE.get(name)
    repo = (entry.gguf_repo or entry.weights) if entry else name
    snapshots = Path(constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}", "snapshots")
    return any(file.suffix in (".gguf", ".safetensors") for file in snapshots.rglob("*"))
