"""From a position in an open document to what the inference server is told about it."""

import asyncio
import hashlib
import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path, PurePath

from lsprotocol import types

from burnish.context.excerpts import Excerpt, Neighbours
from burnish.context.known import Known, known_at
from burnish.context.pieces import choose_pieces
from burnish.errors import BurnishError
from burnish.index.project import IndexView
from burnish.project.privacy import Exclusions, may_record
from burnish.project.settings import settings_for
from burnish.prompt.context import Context, Piece, with_lf
from burnish_lsp.suggest.link import Json
from burnish_lsp.transport.documents import Document, name_of
from burnish_lsp.transport.server import BurnishServer

_RECENT_FILES = 4
_LINES_A_REGION = 20
_MAX_REMEMBERED = 2000
_MAX_FILES = 40

IndexOf = Callable[[Path | None], IndexView | None]


def path_of(document: Document) -> PurePath:
    """What a pattern is matched against. A buffer with no file goes by its name."""
    return document.path or PurePath(name_of(document.owner))


class Places:
    """Knows which files were used lately, and keeps the pieces chosen for the present region."""

    def __init__(self, server: BurnishServer, index_of: IndexOf) -> None:
        self._server = server
        self._index_of = index_of
        self._line: tuple[object, ...] = ()
        self._known: asyncio.Future[Known] | None = None
        self._recent: list[str] = []
        self._session = secrets.token_hex()
        self._region: tuple[object, ...] = ()
        self._pieces: asyncio.Future[tuple[Excerpt, ...]] | None = None
        self._chosen: tuple[object, tuple[Excerpt, ...]] = (None, ())
        # The server may still hold pieces that were chosen for an earlier region.
        self._sources: dict[Piece, set[Path]] = {}
        self._withdrawals = 0
        self._deletions = 0

    @property
    def exclusions(self) -> Exclusions:
        """Those that are in force."""
        return Exclusions(self._server.settings.suggestions_exclude, self._server.roots)

    def is_excluded(self, document: Document) -> bool:
        """Whether the settings turn suggestions off in this document."""
        return self.exclusions.cover(path_of(document))

    def sources(self, pieces: Iterable[Piece]) -> tuple[tuple[str, ...], ...]:
        """The files that each piece was taken from."""
        return tuple(tuple(sorted(map(str, self._sources.get(piece, ())))) for piece in pieces)

    def visit(self, uri: str) -> None:
        """The user is in this document."""
        self._recent = [uri, *(other for other in self._recent if other != uri)][:_RECENT_FILES]

    def changed(self, before: str, document: Document) -> None:
        """Lines that were just deleted are a good guide to those that will take their place."""
        self._deletions += before.count("\n") - document.text.count("\n") > 1

    def context(self, document: Document, position: types.Position) -> Context:
        """The whole file, or notebook, cut at a position."""
        offset = self._server.positions.offset(document.text, position)
        prefix = document.before + with_lf(document.text[:offset])
        suffix = with_lf(document.text[offset:]) + document.after
        return Context(str(document.path or document.owner), prefix, suffix)

    async def body(self, document: Document, context: Context, *, in_haste: bool) -> Json:
        """The request's fields. The path is relative, as in `burnish score`.

        `in_haste`, the document's last pieces will do while new ones are being chosen.
        """
        self.visit(document.uri)
        # The server holds a window, with its pieces, for as long as these stay the same.
        await self._withdraw_excluded()
        basis = (document.uri, self.exclusions, self._withdrawals)
        choosing = self._pieces_for(document, context, basis)
        if choosing.done() or not in_haste or self._chosen[0] != basis:
            self._chosen = (basis, await asyncio.shield(choosing))
        pieces = self._remember(self._chosen[1])
        body: Json = asdict(replace(context, path=name_of(document.owner), pieces=pieces))
        identity = ascii((self._session, basis))
        body["document"] = hashlib.sha256(identity.encode()).hexdigest()
        if known := await self.known(document, context):
            body["names"] = vars(known.names)
        if document.path:
            body["path"] = document.path.name
            with suppress(BurnishError):
                settings = settings_for(document.path)
                options = settings.options_for(document.path)
                body["path"] = settings.name_of(document.path)
                body["options"] = options.as_json()
        return body

    async def known(self, document: Document, context: Context) -> Known | None:
        """Worked out once for each line. In a notebook, a magic may have defined any name."""
        if document.notebook is not None:
            return None
        if (view := self._index_of(document.path)) is None or document.path is None:
            return Known()
        exclusions = self.exclusions
        line = (
            document.uri,
            exclusions,
            context.prefix.rpartition("\n")[0],
            bool(view.index.modules),
        )
        if self._known is None or line != self._line:
            root = document.path.parents[view.path.count("/")]
            finding = asyncio.to_thread(
                known_at, context, view.index, view.path, lambda it: not exclusions.cover(root / it)
            )
            self._line, self._known = line, asyncio.ensure_future(finding)
        return await asyncio.shield(self._known)

    def _remember(self, excerpts: tuple[Excerpt, ...]) -> tuple[Piece, ...]:
        for piece, file in excerpts:
            if file:
                self._sources.setdefault(piece, set()).add(file)
        return tuple(piece for piece, _ in excerpts)

    async def _withdraw_excluded(self) -> None:
        """Start afresh if a file that gave a piece has been excluded since, or too many have."""
        files, exclusions = set[Path]().union(*self._sources.values()), self.exclusions

        def all_allowed() -> bool:
            return all(may_record(file, exclusions) for file in files)

        is_crowded = len(files) > _MAX_FILES or len(self._sources) > _MAX_REMEMBERED
        if is_crowded or (files and not await asyncio.to_thread(all_allowed)):
            self._sources.clear()
            self._withdrawals += 1

    def _pieces_for(
        self, document: Document, context: Context, basis: object
    ) -> asyncio.Future[tuple[Excerpt, ...]]:
        region = (basis, self._deletions, context.prefix.count("\n") // _LINES_A_REGION)
        if self._pieces is None or region != self._region:
            others = filter(None, map(self._server.documents.get, self._recent))
            buffers = {it.path: it.text for it in others if it.path and it.notebook is None}
            neighbours = Neighbours(self.exclusions, buffers)
            choosing = asyncio.to_thread(choose_pieces, context, document.path, neighbours)
            self._region, self._pieces = region, asyncio.ensure_future(choosing)
        return self._pieces
