"""Writing a GGUF file so that nobody ever finds half of one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

from gguf import GGUFWriter

from burnish.errors import BurnishError
from burnish.system.home import flush_to_disk


@contextmanager
def gguf_writer(out: Path, architecture: str) -> Iterator[GGUFWriter]:
    """A writer whose file appears at `out` once the block has ended well. One at a time."""
    # Always the same name, so that the next attempt takes the place of one that was killed.
    draft = out.with_name(f".{out.name}.draft")
    writer = GGUFWriter(draft, architecture, use_temp_file=True)
    try:
        # The writer's own would be in the system's temporary folder, which is often in memory.
        with TemporaryFile(dir=out.parent) as writer.temp_file:
            yield writer
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
        writer.close()
        flush_to_disk(draft)
        draft.replace(out)
    except OSError as error:
        if error.filename:
            raise
        raise BurnishError(
            f"cannot write {out}: {error}. Free some disk space and try again; converting needs "
            "twice the room of the finished file."
        ) from error
    finally:
        with suppress(OSError):  # closing writes, and on a full disk fails again
            writer.close()
        draft.unlink(missing_ok=True)
