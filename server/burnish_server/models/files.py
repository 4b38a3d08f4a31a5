"""From a model's name to its files: the GGUF that is served, and the weights that are trained."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from burnish.errors import BurnishError
from burnish.registry.model_catalogue import CATALOGUE
from burnish.spelling import did_you_mean
from burnish.system.home import home_folder
from burnish_server.models.checksums import is_intact, keep_checksum, retire
from burnish_server.models.download import cached_file, download, list_files, repo_folder
from burnish_server.models.progress import Reporter

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_DESCRIPTION = ("config.json", "tokenizer.json", "tokenizer_config.json")
_FIRST_PART = re.compile(r"(.+)-00001-of-(\d{5})\.gguf")
# A projector for images, or statistics for quantising, is in the same format.
_NO_MODEL = re.compile(r"(?i)mmproj|(?:^|[/._-])imatrix[^/-]*$")
_INDEX = "model.safetensors.index.json"
# Below this size, quantising would save no time that one could notice.
_QUANTIZE_FROM_BYTES = 100_000_000


def gguf_file(name: str, reporter: Reporter) -> Path:
    """The model as GGUF, downloaded and converted if need be."""
    entry = CATALOGUE.get(name)
    if entry and entry.gguf_repo:
        return download(entry.gguf_repo, [entry.gguf_file], reporter)[0]
    if entry is None and (ready := _ready_made(name, reporter)):
        return ready
    return _converted(name, weights_folder(name, reporter), reporter)


def weights_folder(name: str, reporter: Reporter) -> Path:
    """The folder of the model in safetensors."""
    if Path(name).is_absolute():
        if (Path(name) / "config.json").is_file():
            return Path(name)
        raise BurnishError(
            f"{name} is not a folder with config.json and safetensors weights, which converting "
            "and training need. Name such a folder, a hub id, or one of `burnish models list`."
        )
    repo = CATALOGUE[name].weights if name in CATALOGUE else name
    names = _cached_weights(repo)
    if names is None:
        listed = list_files(repo)
        names = [f for f in listed if re.fullmatch(r"model[\w-]*\.safetensors(\.index\.json)?", f)]
        if not names:
            raise BurnishError(f"{repo} has no safetensors weights. Name a repository that has.")
    return download(repo, [*_DESCRIPTION, *names], reporter)[0].parent


def is_downloaded(name: str) -> bool:
    """Whether a catalogue model can be served without the hub."""
    entry = CATALOGUE[name]
    if entry.gguf_repo:
        return cached_file(entry.gguf_repo, entry.gguf_file) is not None
    return _cached_weights(entry.weights) is not None


def _cached_weights(repo: str) -> list[str] | None:
    if index := cached_file(repo, _INDEX):
        with suppress(ValueError, KeyError):  # `download` replaces a damaged index
            return [_INDEX, *sorted(set(json.loads(index.read_bytes())["weight_map"].values()))]
    return ["model.safetensors"] if cached_file(repo, "model.safetensors") else None


def _ready_made(name: str, reporter: Reporter) -> Path | None:
    """The GGUF file that a path or a hub id stands for, if it stands for one."""
    path = Path(name)
    if path.is_absolute() and path.is_file():
        return path
    if path.is_absolute() and path.is_dir():
        chosen = _best_gguf([file.name for file in path.iterdir()])
        return path / chosen if chosen else None
    if not _HUB_ID.fullmatch(name) or name.endswith(".gguf"):
        nearest = did_you_mean(name, CATALOGUE)
        raise BurnishError(
            f"there is no model '{name}'.{nearest} Name one of `burnish models list`, a hub id "
            "(OWNER/NAME), or a GGUF file or model folder that exists."
        )
    if _cached_weights(name):
        return None
    cached = [file.name for file in repo_folder(name).glob("snapshots/*/*.gguf")]
    chosen = _best_gguf(cached) or _best_gguf(list_files(name))
    return download(name, _parts(chosen), reporter)[0] if chosen else None


def _parts(name: str) -> list[str]:
    """A large GGUF comes in numbered files. llama.cpp is given the first, and opens the rest."""
    if not (match := _FIRST_PART.fullmatch(name)):
        return [name]
    stem, count = match.groups()
    return [f"{stem}-{part:05}-of-{count}.gguf" for part in range(1, int(count) + 1)]


def _best_gguf(names: list[str]) -> str | None:
    files = sorted(it for it in names if it.endswith(".gguf") and not _NO_MODEL.search(it))
    return next((name for name in files if "q8_0" in name.lower()), files[0] if files else None)


def _converted(name: str, folder: Path, reporter: Reporter) -> Path:
    sources = sorted([*folder.glob("*.safetensors"), *folder.glob("*.json")])
    read = [file for file in sources if file.name in _DESCRIPTION or file.suffix != ".json"]
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in read]
    digest = hashlib.sha256(repr((str(folder), stamps)).encode()).hexdigest()[:12]
    out = home_folder("models") / f"{Path(name).name}-{digest}.gguf"
    with FileLock(out.with_suffix(".lock")):
        if out.exists() and not is_intact(out):
            retire(out, reporter)
        if not out.exists():
            from burnish_server.convert.model import convert_model

            reporter.stage("loading", f"Converting {name} to GGUF")
            is_large = sum(size for _, size, _ in stamps) >= _QUANTIZE_FROM_BYTES
            convert_model(folder, out, "q8_0" if is_large else "f16")
            keep_checksum(out)
    return out
