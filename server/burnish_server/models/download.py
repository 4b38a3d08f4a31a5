"""Files from the model hub, into its standard cache.

The hub's client throws a broken-off download away. So a large file is fetched here, onto a partial
file that outlives the process, and handed to the client as a finished blob.
"""

import errno
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub import constants as hub_settings
from huggingface_hub import utils as hub_tools

from burnish.errors import BurnishError
from burnish.system.digests import sha256_of
from burnish_server.models.checksums import SHA256, is_intact, keep_checksum, retire
from burnish_server.models.progress import Reporter

T = TypeVar("T")

_TIMEOUT = 30
_REPORT_EVERY = 2**20
_REFUSALS = (401, 403, 404, 410, 451)
_PAUSES = (0.2, 1.0, 3.0)
_CHECK_THE_HUB = "Check the name and the connection"
_MAKE_ROOM = "Free some disk space, or set HF_HOME to a folder on another disk,"


class DownloadError(BurnishError):
    """`reason` says why, in a few words. `status` is the hub's, if it answered."""

    def __init__(
        self, repo: str, reason: str, step: str = _CHECK_THE_HUB, status: int | None = None
    ) -> None:
        super().__init__(
            f"cannot download {repo}: {reason}. {step} and try again "
            "(a download resumes), or name a model file or folder on this machine."
        )
        self.reason = reason
        self.is_refusal = status in _REFUSALS
        self.may_pass = step == _CHECK_THE_HUB and not self.is_refusal


def cached_file(repo: str, name: str) -> Path | None:
    """The file in the cache, asking nobody."""
    with _using_the_hub(repo):
        found = hub.try_to_load_from_cache(repo, name)
    if isinstance(found, str):
        return Path(found)
    # Any program that asks the hub may move the cache on to a later commit, which lacks this file.
    # A GGUF file needs no other beside it, so that of an earlier commit will do.
    earlier = (folder / name for folder in repo_folder(repo).glob("snapshots/*"))
    return next(filter(Path.is_file, earlier), None) if name.endswith(".gguf") else None


def list_files(repo: str) -> list[str]:
    """The names of a repository's files."""
    info = _persisting(repo, partial(hub.model_info, repo, timeout=_TIMEOUT))
    return [file.rfilename for file in info.siblings or []]


def describe(repo: str, name: str) -> hub.HfFileMetadata:
    """Ask the hub about one file."""
    with _using_the_hub(repo):
        return hub.get_hf_file_metadata(hub.hf_hub_url(repo, name), timeout=_TIMEOUT)


def download(repo: str, names: Sequence[str], reporter: Reporter) -> list[Path]:
    """Fetch those of the files that the cache lacks or holds damaged, saying their size first."""
    paths = {name: _intact_file(repo, name, reporter) for name in names}
    wanted = [name for name, path in paths.items() if path is None]
    missing = {name: _persisting(repo, partial(describe, repo, name)) for name in wanted}
    if missing:
        size = sum(file.size or 0 for file in missing.values())
        reporter.stage("downloading", f"Downloading {repo} ({size / 1e6:,.0f} MB)")
    for name, file in missing.items():
        paths[name] = _persisting(repo, partial(_fetch, repo, name, file, reporter))
    return [path for path in paths.values() if path]


def repo_folder(repo: str) -> Path:
    """A repository's folder in the cache."""
    return Path(hub_settings.HF_HUB_CACHE) / "--".join(["models", *repo.split("/")])


def _persisting(repo: str, request: Callable[[], T]) -> T:
    """Try again after a break, for as long as more of a file arrives, and a few times after."""

    def arrived() -> int:
        return sum(file.stat().st_size for file in repo_folder(repo).glob("blobs/*.partial"))

    pauses, most = iter(_PAUSES), 0
    while True:
        try:
            with _using_the_hub(repo):
                return request()
        except DownloadError as error:
            if (size := arrived()) > most:
                pauses, most = iter(_PAUSES), size
            pause = next(pauses, None)
            if pause is None or not error.may_pass or hub_settings.HF_HUB_OFFLINE:
                raise
            time.sleep(pause)


def _intact_file(repo: str, name: str, reporter: Reporter) -> Path | None:
    path = cached_file(repo, name)
    if path is None:
        return None
    # One step only: the blob is named by its SHA-256, but may itself link to a shared store.
    blob = Path(os.path.normpath(path.parent / path.readlink())) if path.is_symlink() else path
    if is_intact(path, blob.name if SHA256.fullmatch(blob.name) else None):
        return path
    retire(blob, reporter)
    path.unlink(missing_ok=True)
    return None


def _fetch(repo: str, name: str, file: hub.HfFileMetadata, reporter: Reporter) -> Path:
    blob = repo_folder(repo) / "blobs" / str(file.etag)
    is_large = bool(file.size and SHA256.fullmatch(blob.name))
    if is_large:
        _fetch_blob(repo, name, blob, file.size or 0, reporter)
    path = Path(hub.hf_hub_download(repo, name))
    keep_checksum(path, blob.name if is_large else None)
    if is_large and not path.is_symlink():
        # Where it cannot link, as on most Windows machines, the client has made a second copy.
        blob.unlink(missing_ok=True)
    return path


def _fetch_blob(repo: str, name: str, blob: Path, size: int, reporter: Reporter) -> None:
    blob.parent.mkdir(parents=True, exist_ok=True)
    draft = blob.with_suffix(".partial")
    with FileLock(blob.with_suffix(".lock")):
        if blob.exists() and sha256_of(blob) == blob.name:
            return
        draft.touch()
        if (needed := size - draft.stat().st_size) > shutil.disk_usage(blob.parent).free:
            reason = f"{blob.parent} lacks room for {needed / 1e6:,.0f} MB"
            raise DownloadError(repo, reason, _MAKE_ROOM)
        if needed > 0:
            _append_rest(hub.hf_hub_url(repo, name), draft, size, reporter)
        if draft.stat().st_size < size:
            raise DownloadError(repo, f"the connection ended in the middle of {name}")
        if sha256_of(draft) != blob.name:
            draft.unlink()
            raise DownloadError(repo, f"{name} arrived damaged")
        draft.replace(blob)


def _append_rest(url: str, draft: Path, size: int, reporter: Reporter) -> None:
    headers = hub_tools.build_hf_headers() | {"Accept-Encoding": "identity"}
    if have := draft.stat().st_size:
        headers["Range"] = f"bytes={have}-"
    timeout = max(_TIMEOUT, hub_settings.HF_HUB_DOWNLOAD_TIMEOUT)
    session = hub.get_session()
    with session.stream(
        "GET", url, headers=headers, timeout=timeout, follow_redirects=True
    ) as reply:
        hub_tools.hf_raise_for_status(reply)
        with draft.open("ab" if reply.status_code == 206 else "wb") as out:
            reported = 0
            for chunk in reply.iter_bytes():
                out.write(chunk)
                if out.tell() >= min(size, reported + _REPORT_EVERY):
                    reported = out.tell()
                    reporter.advance(reported, size)
            out.flush()
            os.fsync(out.fileno())


@contextmanager
def _using_the_hub(repo: str) -> Iterator[None]:
    """The client raises its own errors and those of an HTTP library that varies by version."""
    # Otherwise it reports which tools it runs under, and makes a request of its own to tell.
    hub_settings.HF_HUB_DISABLE_TELEMETRY = True
    hub_tools.disable_progress_bars()
    try:
        yield
    except BurnishError:
        raise
    except Exception as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = f"the hub answered {status}" if status else str(error).partition("\n")[0]
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        step = _MAKE_ROOM if is_full else _CHECK_THE_HUB
        raise DownloadError(
            repo, reason.rstrip(".") or type(error).__name__, step, status
        ) from error
