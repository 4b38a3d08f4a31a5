"""From the names on the command line to the models and adapters that are compared."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from safetensors import SafetensorError

from burnish.errors import BurnishError
from burnish.prompt.calibration import MIN_THRESHOLD
from burnish.registry.adapter_folder import Adapter
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import current_model
from burnish_server.models.choice import Model, resolve_model
from burnish_server.models.progress import TerminalReporter
from burnish_server.models.shipped import convert_shipped
from burnish_trainer.adapters.export import CONFIG, GGUF, WEIGHTS, export

BASE = "base"
_HOW_TO_GET_ONE = (
    "`burnish train --recipe quality` makes one, and `burnish eval base` measures the model alone."
)


@dataclass(frozen=True)
class CandidateModel:
    """A model, bare or with the adapter in a GGUF file, and the threshold that it is served with.

    A draft is a new adapter at the gate, which may never be asked again.
    """

    name: str
    model: Model
    adapter: Path | None = None
    threshold: float = MIN_THRESHOLD
    trained_on: tuple[str, ...] = ()
    is_draft: bool = False


@contextmanager
def candidates_named(names: Sequence[str]) -> Iterator[list[CandidateModel]]:
    """The first is the one to beat. A single candidate is set against the bare base model."""
    with TemporaryDirectory(prefix="burnish-") as scratch:
        found = [
            _find(name, Path(scratch) / str(number))
            for number, name in enumerate(names or [it.id for it in _default_adapters()])
        ]
        if len(found) == 1 and names != [BASE]:
            base = found[0].model if found[0].adapter else resolve_model()
            found.insert(0, CandidateModel(BASE, base))
        yield found


def registered(adapter: Adapter, model: Model | None = None) -> CandidateModel:
    """An adapter of the registry, on the model that it was made for."""
    model = model or resolve_model(adapter.base)
    if adapter.is_shipped:
        convert_shipped(adapter.base, model.gguf, TerminalReporter())
    adapter.verify()
    threshold = max(MIN_THRESHOLD, adapter.threshold or 0)
    return CandidateModel(adapter.id, model, adapter.gguf, threshold, adapter.trained_on)


def seen_by(candidates: Sequence[CandidateModel]) -> set[str]:
    """The tasks that any of them is known to have been trained on."""
    return {id_ for candidate in candidates for id_ in candidate.trained_on}


def _default_adapters() -> list[Adapter]:
    """The active one, or else the newest. The shipped one is set against the user's newest."""
    registry, base = Registry(), current_model() or resolve_model().name
    fitting = [adapter for adapter in registry.list() if adapter.base == base]
    own = [adapter for adapter in fitting if not adapter.is_shipped]
    if active := registry.active(base):
        return [active, *own[-1:]] if active.is_shipped else [active]
    if fitting:
        return (own or fitting)[-1:]
    raise BurnishError(f"{base} has no adapter to compare it with yet. {_HOW_TO_GET_ONE}")


def _find(name: str, scratch: Path) -> CandidateModel:
    registry = Registry()
    if name == BASE:
        return CandidateModel(BASE, resolve_model())
    if name == "active":
        base = resolve_model().name
        if active := registry.active(base):
            return registered(active)
        raise BurnishError(f"{base} has no active adapter. `burnish adapters list` shows others.")
    adapters = registry.list()
    folder = Path(name).parent if Path(name).name == GGUF else Path(name)
    for adapter in adapters:
        if name == adapter.id or folder.resolve() == adapter.folder.resolve():
            return registered(adapter)
    if any((folder / file).is_file() for file in (GGUF, CONFIG, WEIGHTS)):
        return _from_folder(CandidateModel(name, resolve_model()), folder, scratch)
    try:
        return CandidateModel(name, resolve_model(name))
    except BurnishError as error:
        raise BurnishError(
            f"{name!r} is none of `burnish adapters list`, and cannot be used as a model: {error}"
        ) from error


def _from_folder(bare: CandidateModel, folder: Path, scratch: Path) -> CandidateModel:
    if (folder / GGUF).is_file():
        return replace(bare, adapter=folder / GGUF)
    scratch.mkdir()
    try:
        return replace(bare, adapter=export(folder, bare.model, scratch))
    except (OSError, ValueError, TypeError, SafetensorError) as error:
        raise BurnishError(
            f"cannot read the adapter in {folder}: {error}. "
            f"The folder needs PEFT's {CONFIG} and {WEIGHTS}."
        ) from error
