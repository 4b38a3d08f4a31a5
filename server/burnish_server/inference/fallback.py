"""The safer settings that are tried after a crash, and the memory of the one that worked."""

import hashlib
import json
import platform
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import distribution
from pathlib import Path

from burnish.system.atomic import write_atomically
from burnish.system.home import home_folder
from burnish_server.inference.options import Features

_NAMES = {"repacking": "repacked weights", "flash_attention": "flash attention", "gpu": "the GPU"}


def fallbacks(features: Features) -> list[Features]:
    """The same again, as a crash may be chance; then without one feature; then without any."""
    singly = [replace(features, **{name: False}) for name in _NAMES]
    return list(dict.fromkeys([features, *singly, Features(False, False, False)]))


def given_up(features: Features) -> str:
    """The features that are off, in words."""
    return " and ".join(_NAMES[name] for name, is_on in asdict(features).items() if not is_on)


def remembered(gguf: Path) -> Features:
    """The features that this model may use here."""
    with suppress(OSError, ValueError, TypeError):
        return Features(**json.loads(machine_file("fallback", gguf).read_bytes()))
    return Features()


def remember(gguf: Path, features: Features) -> None:
    """Keep features that cured a crash. With no room to, they are found again at the next start."""
    with suppress(OSError):
        write_atomically(machine_file("fallback", gguf), json.dumps(asdict(features)))


def machine_file(kind: str, gguf: Path, *more: object) -> Path:
    """A file for what holds only of this model, this machine and this installation of llama.cpp."""
    engine = distribution("llama-cpp-python")
    # The record has the digest of each library, so it tells a CUDA build from a CPU one.
    facts = (gguf.name, gguf.stat().st_size, platform.node(), engine.read_text("RECORD"), *more)
    key = hashlib.sha256(repr(facts).encode()).hexdigest()
    return home_folder("models") / f"{kind}-{key[:16]}.json"
