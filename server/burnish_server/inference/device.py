"""Whether the engine has a GPU, and the sentence that says where a model runs."""

from contextlib import closing
from functools import cache

from burnish.system.gpu import gpu_allowed, nvidia_cards, why_no_gpu_here
from burnish_server.inference.crashes import Crash
from burnish_server.inference.model import LoadedModel
from burnish_server.inference.options import Build
from burnish_server.inference.process import EngineProcess


def engine_build() -> Build:
    """Start the engine, with no model. Raises Crash if this build does not run here."""
    with closing(EngineProcess(gpu=True)) as process:
        return process.llama.build()


@cache
def has_gpu() -> bool:
    """Whether this build of llama.cpp has a GPU that it may run on."""
    if not gpu_allowed():
        return False
    try:
        return engine_build().has_gpu
    except Crash:  # loading a model will say why
        return False


def device_of(model: LoadedModel) -> str:
    """Where a model runs and, if that is not on a GPU that the machine has, why."""
    refusal = why_no_gpu_here()
    if not model.features.gpu:
        refusal = refusal or "the engine crashed on the GPU; Install or Repair tries it again"
    return describe_device(model.build, refusal, [card.name for card in nvidia_cards()])


def describe_device(build: Build, refusal: str | None, cards: list[str]) -> str:
    """`refusal` says why no GPU may be used, and `cards` names the machine's NVIDIA cards."""
    if refusal:
        return f"on the CPU: {refusal}"
    if build.has_gpu:
        backend = {"MTL": "Metal"}.get(build.gpu_backend, build.gpu_backend)
        details = ", ".join(filter(None, [backend, *cards]))
        return f"on the GPU ({details})" if details else "on the GPU"
    if build.gpu_backend:
        return f"on the CPU: the engine's {build.gpu_backend} finds no GPU; update the driver"
    if cards:
        return f"on the CPU: the engine has no CUDA for the {cards[0]}; Install or Repair adds it"
    return "on the CPU: the engine finds no GPU"
