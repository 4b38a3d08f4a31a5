"""`burnish audit --update`: the audit's only use of the network."""

import tempfile
from pathlib import Path
from typing import IO

import httpx

from burnish.audit.database import Edition, install
from burnish.errors import BurnishError
from burnish.reading import MEGABYTE
from burnish.system.home import home_folder

OSV_ARCHIVE = "https://osv-vulnerabilities.storage.googleapis.com/PyPI/all.zip"
MAX_ARCHIVE = 1024 * MEGABYTE

_TIMEOUT_SECONDS = 30


def update(source: str | None) -> Edition:
    """Take the advisories from OSV, or from a copy of its archive at a URL or on disk."""
    source = source or OSV_ARCHIVE
    if not source.startswith(("http://", "https://")):
        if not Path(source).exists() or Path(source).is_dir():
            raise BurnishError(f"there is no file {source}. Name a copy of OSV's PyPI/all.zip.")
        with Path(source).open("rb") as archive:
            return install(archive, source)
    with tempfile.TemporaryFile(dir=home_folder()) as download:
        _download(source, download)
        return install(download, "the download")


def _download(url: str, file: IO[bytes]) -> None:
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=_TIMEOUT_SECONDS) as answer:
            if not answer.is_success:
                raise _failure(f"the server answered {answer.status_code}")
            for chunk in answer.iter_bytes():
                if file.tell() + len(chunk) > MAX_ARCHIVE:
                    raise _failure(f"they are over the limit of {MAX_ARCHIVE // MEGABYTE} MB")
                file.write(chunk)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _failure(str(error).rstrip(".") or type(error).__name__) from error


def _failure(cause: str) -> BurnishError:
    return BurnishError(
        f"cannot download the advisories: {cause}. Check the address and the connection, or copy "
        "OSV's PyPI/all.zip here and run `burnish audit --update --from all.zip`."
    )
