"""Writing a GGUF file so that nobody ever finds half of one."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryFile

from gguf import GGUFWriter

from burnish.errors import BurnishError
from burnish.system.atomic import replacing


@contextmanager
def gguf_writer(out: Path, architecture: str) -> Iterator[GGUFWriter]:
    """A writer whose file appears at `out` once the block has ended well. One at a time."""
    try:
        # The writer's own temporary file would be in the system's folder, which is often in memory.
        with replacing(out, alone=True) as draft, TemporaryFile(dir=out.parent) as spool:
            writer = GGUFWriter(draft, architecture, use_temp_file=True)
            writer.temp_file = spool
            with closing(writer):
                yield writer
                writer.write_header_to_file()
                writer.write_kv_data_to_file()
                writer.write_tensors_to_file()
    except OSError as error:
        if error.filename:
            raise
        raise BurnishError(
            f"cannot write {out}: {error}. Free some disk space and try again; converting needs "
            "twice the room of the finished file."
        ) from error
