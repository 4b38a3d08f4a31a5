"""Which base model the user chose, and what `auto` came to on this machine."""

import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from burnish.registry.model_catalogue import CATALOGUE
from burnish.system.atomic import write_atomically
from burnish.system.home import home_folder, set_aside
from burnish.system.known_keys import from_known_keys

AUTO = "auto"


@dataclass(frozen=True)
class ModelChoice:
    """If `auto` had to fall back, `wanted` is its first choice and `tried` the last try's day."""

    chosen: str = AUTO
    auto: str = ""
    wanted: str = ""
    reason: str = ""
    tried: str = ""


def choice_file() -> Path:
    """Where the choice is kept."""
    return home_folder() / "model.json"


def read_choice() -> ModelChoice:
    """The stored choice. Without a readable one, that is `auto`."""
    try:
        return from_known_keys(ModelChoice, _stored())
    except (OSError, ValueError, TypeError):
        return ModelChoice()


def write_choice(choice: ModelChoice) -> None:
    """Store the choice. A running server follows it."""
    try:
        stored = _stored()
        from_known_keys(ModelChoice, stored)
    except (ValueError, TypeError):
        set_aside(choice_file())
        stored = {}
    write_atomically(choice_file(), json.dumps(stored | asdict(choice)))


def _stored() -> dict[str, object]:
    try:
        return {**json.loads(choice_file().read_bytes())}
    except FileNotFoundError:
        return {}


def choose_model(name: str) -> None:
    """Store the user's choice."""
    write_choice(replace(read_choice(), chosen=canonical_name(name)))


def requested_model(name: str | None = None) -> str:
    """The model that is asked for: by `name`, BURNISH_MODEL or the stored choice, in that order."""
    return canonical_name(name or os.environ.get("BURNISH_MODEL") or read_choice().chosen)


def current_model() -> str | None:
    """The name of the base model in use, or None while `auto` has not chosen."""
    name = requested_model()
    return (read_choice().auto or None) if name == AUTO else name


def canonical_name(name: str) -> str:
    """The one name by which records and adapters know a model, however the user spelled it."""
    name = name.strip()
    for entry in CATALOGUE.values():
        if name.lower() in (entry.name, entry.weights.lower(), entry.gguf_repo.lower() or None):
            return entry.name
    path = os.path.expanduser(name)  # noqa: PTH111 - pathlib raises on an unknown ~user
    is_local = name != AUTO and os.path.exists(path)  # noqa: PTH110 - pathlib raises on a long name
    return os.path.abspath(path) if is_local else name  # noqa: PTH100 - hub files are links
