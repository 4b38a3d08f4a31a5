"""The model to use: the one that the user named, or what `auto` finds for this machine."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import shipped_for
from burnish.registry.adapters import Registry
from burnish.registry.endpoint_name import EndpointName, is_endpoint, parse_endpoint
from burnish.registry.model_catalogue import CATALOGUE, FALLBACK, model_for, too_large_to_train
from burnish.registry.model_choice import AUTO, read_choice, requested_model, write_choice
from burnish.system.gpu import gpu_memory
from burnish.system.home import home_folder
from burnish_server.models.download import DownloadError, describe
from burnish_server.models.files import gguf_file
from burnish_server.models.progress import Reporter, TerminalReporter
from burnish_server.models.shipped import convert_shipped


@dataclass(frozen=True)
class Model:
    """Records and adapters know a model by its `name`."""

    name: str
    gguf: Path


def resolve_model(name: str | None = None, reporter: Reporter | None = None) -> Model:
    """Get a model ready to load. One that the user named never falls back."""
    reporter = reporter or TerminalReporter()
    name = requested_model(name)
    if is_endpoint(name):
        raise BurnishError(
            f"{parse_endpoint(name).url} is a server, and this needs a model's own files. "
            "Choose a model from `burnish models list`."
        )
    if name == AUTO:
        # Once made, the choice stays: the user's adapters fit no other base.
        name = read_choice().auto or _choose(reporter)
    model = Model(name, gguf_file(name, reporter))
    if _serves_shipped(name):
        convert_shipped(name, model.gguf, reporter)
    return model


def resolve_served(
    name: str | None = None, reporter: Reporter | None = None
) -> Model | EndpointName:
    """As `resolve_model`, where the user's own server will do as well."""
    name = requested_model(name)
    return parse_endpoint(name) if is_endpoint(name) else resolve_model(name, reporter)


def offer_first_choice(reporter: Reporter) -> None:
    """After a fallback, ask the hub again once a day, and offer the better model if it is there."""
    choice, today = read_choice(), date.today().isoformat()
    wanted = CATALOGUE.get(choice.wanted)
    if wanted is None or choice.tried == today:
        return
    try:
        write_choice(replace(choice, tried=today))
        describe(wanted.gguf_repo, wanted.gguf_file)
    except (DownloadError, OSError):
        return
    reporter.notice(
        f"{wanted.name} ({wanted.megabytes:,} MB) can now be downloaded, and is made for code, "
        f"unlike {choice.auto}. To change: burnish models use {wanted.name}",
        offer=wanted.name,
    )


def offer_quality_run(name: str, reporter: Reporter) -> None:
    """Say once, of a catalogue model with no adapter, that it can be tuned without feedback."""
    if name not in CATALOGUE or name == FALLBACK.name:
        return
    told = home_folder("adapters") / f".offered-{name}"
    if not told.exists() and not any(adapter.base == name for adapter in Registry().list()):
        with suppress(OSError):
            told.touch(mode=0o600)
        reporter.notice(
            f"{name} has no adapter yet. `burnish train --recipe quality`, or Train for quality "
            "in the Burnish view, tunes it toward cleaner code, and needs no feedback from you."
        )


def _serves_shipped(base: str) -> bool:
    with suppress(BurnishError):  # whoever serves the model tells of a damaged history
        if shipped := shipped_for(base):
            return shipped.id in Registry().served(base).values()
    return False


def _choose(reporter: Reporter) -> str:
    from burnish_server.inference.device import has_gpu

    entry = model_for(memory := gpu_memory() if has_gpu() else 0)
    wanted = entry.name
    try:
        gguf_file(wanted, reporter)
    except DownloadError as error:
        # A break or a full disk passes, and the download then goes on from where it was.
        if not error.is_refusal:
            raise
        reporter.notice(
            f"Using {FALLBACK.name}, because {wanted} could not be downloaded: {error.reason}. "
            "Burnish will try again on another day."
        )
        gguf_file(FALLBACK.name, reporter)
        choice = replace(read_choice(), auto=FALLBACK.name, wanted=wanted, reason=error.reason)
        write_choice(replace(choice, tried=date.today().isoformat()))
        return FALLBACK.name
    write_choice(replace(read_choice(), auto=wanted))
    if warning := too_large_to_train(entry, memory):
        reporter.notice(warning)
    return wanted
