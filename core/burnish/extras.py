"""The optional parts of the distribution, and the line that installs each."""

import json
import re
import shlex
import subprocess
import sys
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from burnish.errors import BurnishError

Extra = Literal["mcp", "serve", "train"]

_SERVE = ("llama_cpp", "gguf", "huggingface_hub", "pydantic", "safetensors", "starlette", "uvicorn")
_MODULES: dict[Extra, tuple[str, ...]] = {
    "mcp": ("mcp",),
    "serve": _SERVE,
    "train": ("torch", "trl", "peft", "transformers", *_SERVE),
}


def missing_modules(extra: Extra) -> list[str]:
    """The modules of an extra that are not installed. Imports none of them."""
    return [name for name in _MODULES[extra] if find_spec(name) is None]


def has_cpu_torch() -> bool:
    """Whether torch is installed, and was built for no CUDA. Importing it would take seconds."""
    torch = find_spec("torch")
    if not (torch and torch.origin):
        return False
    version = Path(torch.origin).with_name("version.py").read_text("utf-8")
    return re.search(r"(?m)^cuda\b.*= None", version) is not None


def install_line(extra: Extra) -> str:
    """The command that adds an extra, from the place that this copy was installed from."""
    origin = json.loads(distribution("burnish").read_text("direct_url.json") or "{}")
    return _pip_install(*_requirement(origin, extra))


def engine_install_line() -> str:
    """The command that compiles llama.cpp anew, for this machine."""
    engine = f"llama-cpp-python=={distribution('llama-cpp-python').version}"
    return _pip_install("--force-reinstall", "--no-deps", "--no-cache-dir", engine)


def _pip_install(*arguments: str) -> str:
    """An environment that uv made has no pip."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    if find_spec("pip") is None:
        return join(["uv", "pip", "install", "--python", sys.executable, *arguments])
    return join([sys.executable, "-m", "pip", "install", *arguments])


def _requirement(origin: dict[str, Any], extra: Extra) -> list[str]:
    url = origin.get("url")
    if not url:
        return [f"burnish[{extra}]"]
    if origin.get("dir_info", {}).get("editable"):
        from urllib.request import url2pathname

        return ["-e", f"{url2pathname(urlsplit(url).path)}[{extra}]"]
    if repository := origin.get("vcs_info"):
        # The pip that comes with Python 3.11 refuses a repository's URL that has no host.
        url = f"{repository['vcs']}+{url.replace('file:///', 'file://localhost/')}"
        if revision := repository.get("requested_revision"):
            url += f"@{revision}"
    return [f"burnish[{extra}] @ {url}"]


def require_extra(extra: Extra) -> None:
    """Raise, with the line that installs it, unless the extra is installed."""
    if missing := missing_modules(extra):
        raise BurnishError(
            f"this needs the '{extra}' extra ({missing[0]} is not installed). Install it with:\n"
            f"  {install_line(extra)}"
        )
