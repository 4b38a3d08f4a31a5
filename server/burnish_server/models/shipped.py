"""The GGUF of an adapter that comes with Burnish, made on first use."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import Adapter, shipped_for, write_checksum
from burnish_server.models.progress import Reporter


def convert_shipped(base: str, base_gguf: Path, reporter: Reporter) -> None:
    """Make it, or make it again if it is damaged. The model is of use even if that fails."""
    if (adapter := shipped_for(base)) is None:
        return
    try:
        with FileLock(adapter.gguf.with_suffix(".lock")):
            if not _is_ready(adapter):
                from burnish_server.convert.adapter import convert_adapter

                convert_adapter(adapter.folder, base_gguf, adapter.gguf)
                write_checksum(adapter.gguf)
    except (BurnishError, OSError) as error:
        reporter.notice(f"The adapter that comes with {base} could not be made ready: {error}")


def _is_ready(adapter: Adapter) -> bool:
    with suppress(BurnishError):
        adapter.verify()
        return True
    return False
