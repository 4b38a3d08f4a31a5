"""The scores of all open modules. Features read their views here."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from burnish.quality.linter.pipeline import Analysis
from burnish_lsp.scores.analysis import Scorer, ViewRequest
from burnish_lsp.scores.indexes import Indexes, Workspace
from burnish_lsp.scores.module import OpenModule
from burnish_lsp.scores.surroundings import Surroundings
from burnish_lsp.scores.tracker import Lane, VersionTracker
from burnish_lsp.scores.view import View
from burnish_lsp.transport.documents import Document, local_path
from burnish_lsp.transport.server import BurnishServer

log = logging.getLogger(__name__)

MAX_WARM = 4


class Scoreboard:
    """Each of `subscribers` gets every view of a module's newest version."""

    def __init__(self, server: BurnishServer) -> None:
        self.subscribers: list[Callable[[View], None]] = []
        self.on_surroundings: Callable[[], None] = lambda: None
        self.surroundings = Surroundings(server, self.follow_surroundings, self.follow_files)
        self._server = server
        self._loop = asyncio.get_running_loop()
        self._lanes = (Lane("quick"), Lane("slow"))
        self._modules: dict[str, tuple[VersionTracker, Scorer]] = {}
        self._complaints: dict[str, str] = {}
        self._indexes = Indexes()
        self.index_of = self._indexes.at_hand
        self._following: asyncio.Task[None] | None = None
        self._is_behind = False
        self._turns = count()
        self._warm: list[str] = []

    async def view(self, uri: str, *, settled: bool = False) -> View | None:
        """Wait for a view of the newest text of a document, or of the notebook it is a cell of."""
        tracker = self._tracker(uri)
        return await tracker.current(settled=settled) if tracker else None

    def hurry(self, uri: str) -> None:
        """The user waits for the settled view of a document: skip the pause before it."""
        if tracker := self._tracker(uri):
            tracker.hurry()

    async def view_as_asked(
        self, uri: str, *, settled: bool = False
    ) -> tuple[View, Document] | None:
        """`view`, for a request with a position, which an edit in the meantime makes void."""
        asked = self._server.documents.get(uri)
        view = await self.view(uri, settled=settled)
        document = view.module.part(uri) if view else None
        if view and asked and document and document.version == asked.version:
            return view, document
        return None

    def analysis_of(self, owner: str) -> Analysis | None:
        """What the analyzers saw in a module's last settled pass, if that was kept."""
        return self._modules[owner][1].analysis if owner in self._modules else None

    def touch(self, owner: str) -> None:
        """A module was opened, edited or closed."""
        if not self._server.documents.parts(owner):
            self._drop(owner)
            self.follow_files()
            return
        if owner not in self._modules:
            analysis = Scorer(self._indexes, partial(self._complain_from_thread, owner))
            tracker = VersionTracker(
                self._lanes, partial(self._job, owner, analysis), self._deliver
            )
            self._modules[owner] = (tracker, analysis)
        self._keep_warm(owner)
        self._modules[owner][0].touch()

    def touch_all(self) -> None:
        """Something changed that every module may depend on."""
        for tracker, _ in self._modules.values():
            tracker.touch()

    def follow_surroundings(self) -> None:
        """A settings file or the last commit has changed."""
        self.surroundings.doubt()
        self.touch_all()
        self.on_surroundings()

    def follow_files(self) -> None:
        """Some file on disk may have changed, which the open ones may depend on."""
        self.surroundings.files += 1
        self._follow_project()

    def close(self) -> None:
        """Stop all work."""
        if self._following:
            self._following.cancel()
        for owner in list(self._modules):
            self._drop(owner)
        self.surroundings.close()
        for lane in self._lanes:
            lane.close()

    def anchor(self, owner: str) -> Path | None:
        """The path whose project a module belongs to. One with no file belongs to the first."""
        return local_path(owner) or next((r / "untitled.py" for r in self._server.roots), None)

    def _tracker(self, uri: str) -> VersionTracker | None:
        document = self._server.documents.get(uri)
        followed = self._modules.get(document.owner if document else uri)
        return followed[0] if followed else None

    def _job(self, owner: str, analysis: Scorer, settled: bool) -> Callable[[], View]:
        anchor, documents = self.anchor(owner), self._server.documents
        if settled and anchor:
            self.surroundings.follow(owner, anchor)
        request = ViewRequest(
            next(self._turns),
            OpenModule(owner, documents.version(owner), documents.parts(owner)),
            self._server.settings,
            anchor,
            self._workspace(with_texts=settled),
            self.surroundings.configurations,
            self.surroundings.commits,
            settled,
            owner in self._warm,
        )
        return partial(analysis.view, request)

    def _workspace(self, *, with_texts: bool = True) -> Workspace:
        documents = self._server.documents if with_texts else ()
        buffers = {it.path: it.text for it in documents if it.path and it.notebook is None}
        return Workspace(self._server.roots, buffers, self.surroundings.files)

    def _follow_project(self) -> None:
        self._is_behind = True
        if self._modules and (self._following is None or self._following.done()):
            self._following = asyncio.create_task(self._rescore_outdated())

    async def _rescore_outdated(self) -> None:
        while self._is_behind:
            for tracker in await self._lanes[1].run(self._outdated_job):
                # One that is not settled will see the index as it is by then.
                if tracker.view and tracker.view.settled:
                    tracker.touch()
                    tracker.hurry()
            self.surroundings.follow_projects(self._indexes.projects)

    def _outdated_job(self) -> Callable[[], list[VersionTracker]]:
        self._is_behind = False
        workspace, files = self._workspace(), {it for it in map(local_path, self._modules) if it}
        modules = [it for it in self._modules.values() if it[0].view and it[0].view.settled]

        def outdated() -> list[VersionTracker]:
            self._indexes.keep_only(files)
            return [tracker for tracker, scorer in modules if scorer.is_outdated(workspace)]

        return outdated

    def _keep_warm(self, owner: str) -> None:
        """What speeds up the next edit takes megabytes a module, so few keep it."""
        self._warm = [owner, *(other for other in self._warm if other != owner)]
        if len(self._warm) > MAX_WARM and (cold := self._modules.get(self._warm.pop())):
            self._lanes[0].after_jobs(cold[1].rest)

    def _deliver(self, view: View) -> None:
        for subscriber in self.subscribers:
            try:
                subscriber(view)
            except Exception:
                log.exception("Showing the scores of %s failed", view.module.uri)
        if view.settled:
            self._follow_project()

    def _drop(self, owner: str) -> None:
        if owner not in self._modules:
            return
        self._modules.pop(owner)[0].close()
        self._complaints.pop(owner, None)
        self.surroundings.leave(owner)

    def _complain_from_thread(self, owner: str, problem: str | None) -> None:
        if problem != self._complaints.get(owner):
            self._loop.call_soon_threadsafe(self._complain, owner, problem)

    def _complain(self, owner: str, problem: str | None) -> None:
        """One message for a bad settings file, however many modules it applies to."""
        if problem is None:
            self._complaints.pop(owner, None)
            return
        if problem not in self._complaints.values():
            self._server.tell(f"Burnish keeps scoring without these settings: {problem}")
        self._complaints[owner] = problem
