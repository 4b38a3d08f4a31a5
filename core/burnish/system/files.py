"""Rewriting a file of the user's, so that only its content changes."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


def rewrite(path: Path, data: bytes) -> None:
    """Give a file new content, or make it. If there is no room, it stays as it was.

    It keeps its links, owner, permissions and extended attributes.
    """
    try:
        if not path.exists():
            _create(path, data)
        elif not path.is_file():  # such as /dev/stdout
            path.write_bytes(data)
        elif not _replace(path.resolve(), data):
            _overwrite(path, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _create(path: Path, data: bytes) -> None:
    try:
        path.write_bytes(data)
    except OSError as error:
        if error.errno in _NO_ROOM:
            path.unlink(missing_ok=True)
        raise


def _replace(path: Path, data: bytes) -> bool:
    """Swap in a draft, in one step. False where the draft cannot be made the same in all else.

    The draft has no name until it is whole, so a process that is killed leaves none behind.
    """
    status = path.stat()
    if sys.platform != "linux" or status.st_nlink > 1 or not os.access(path, os.W_OK):
        return False
    draft = path.with_name(f".{path.name}.burnish")
    try:
        with os.fdopen(os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o600), "wb") as file:
            file.write(data)
            file.flush()
            descriptor = file.fileno()
            os.fchown(descriptor, status.st_uid, status.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
            for name in os.listxattr(path):
                os.setxattr(descriptor, name, os.getxattr(path, name))
            os.fsync(descriptor)
            draft.unlink(missing_ok=True)
            # Given a descriptor, which an absolute path ignores, `link` follows the link.
            os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        if error.errno in _NO_ROOM:
            raise
        return False
    return True


def _overwrite(path: Path, data: bytes) -> None:
    """Write in place. Line ends fill the difference in size, so each step leaves a whole text."""
    before = path.read_bytes()
    with path.open("r+b", buffering=0) as file:

        def write(offset: int, content: bytes) -> None:
            file.seek(offset)
            while content:
                content = content[file.write(content) :]

        try:
            write(len(before), b"\n" * (len(data) - len(before)))
            write(0, data.ljust(len(before), b"\n"))
        except OSError:
            file.truncate(len(before))
            write(0, before)
            raise
        file.truncate(len(data))
        os.fsync(file.fileno())
