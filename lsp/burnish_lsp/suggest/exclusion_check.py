"""Tells the user of an exclusion that matches nothing: they believe that a file is private."""

import asyncio
import hashlib
from contextlib import suppress

from burnish.errors import BurnishError
from burnish.project.privacy import Exclusions
from burnish.project.settings import settings_for
from burnish.project.unmatched import unmatched
from burnish.system.home import home_folder
from burnish_lsp.transport.server import BurnishServer

_ADVICE = "Write it as in .gitignore, as in /src/pay.py or secrets/."


class ExclusionCheck:
    """A pattern may be meant for other projects, so each workspace hears of it only once."""

    def __init__(self, server: BurnishServer) -> None:
        self._server = server
        self._checked: Exclusions | None = None
        self._task: asyncio.Task[None] | None = None

    def follow(self, exclusions: Exclusions) -> None:
        """Check these in the background, if they are not the ones last checked."""
        if exclusions != self._checked:
            self._checked = exclusions
            self._task = asyncio.create_task(self._check(exclusions))

    async def _check(self, exclusions: Exclusions) -> None:
        for message in await asyncio.to_thread(_news, exclusions):
            self._server.tell(message)


def _news(exclusions: Exclusions) -> list[str]:
    found = [(line, "burnish.suggestions.exclude") for line in unmatched(exclusions.by_root)]
    for root in exclusions.roots:
        with suppress(BurnishError):  # scoring reports bad settings
            settings = settings_for(root)
            lines = unmatched({settings.folder: settings.exclude}) if settings.exclude.lines else []
            found += [(line, f"`exclude` of {settings.file}") for line in lines]
    messages = (f"`{line}` in {where} matches no file here. {_ADVICE}" for line, where in found)
    return [message for message in messages if _is_new((message, exclusions.roots))]


def _is_new(news: object) -> bool:
    name = hashlib.sha256(ascii(news).encode()).hexdigest()[:16]
    try:
        (home_folder("cache", "told") / name).touch(mode=0o600, exist_ok=False)
    except (OSError, BurnishError) as error:
        return not isinstance(error, FileExistsError)
    return True
