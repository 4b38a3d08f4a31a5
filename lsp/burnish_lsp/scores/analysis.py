"""Makes the views of one module. It blocks, and its two passes run on a thread each."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from burnish.errors import BurnishError
from burnish.index.project import IndexView
from burnish.project.discovery import is_excluded
from burnish.project.installed import is_installed
from burnish.project.settings import settings_for
from burnish.quality.linter.incremental import LiveAnalysis
from burnish.quality.linter.pipeline import Analysis
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options
from burnish.quality.model.report import Report
from burnish_lsp.scores.committed import LastCommit, in_changed_code
from burnish_lsp.scores.holding import Judged, hold
from burnish_lsp.scores.indexes import Indexes, Workspace
from burnish_lsp.scores.module import OpenModule
from burnish_lsp.scores.ruff_overlap import Marks, is_marked, ruff_marks
from burnish_lsp.scores.steadying import is_typing, steady
from burnish_lsp.scores.view import View
from burnish_lsp.transport.documents import name_of
from burnish_lsp.transport.settings import EditorSettings

log = logging.getLogger(__name__)

EXCLUDED = "the project's settings exclude this file"
INSTALLED = "it is part of an installed package, or of the standard library"


@dataclass(frozen=True)
class ViewRequest:
    """What one view depends on. `anchor` is the path whose project's settings apply.

    The counts go up whenever a configuration file, or the last commit, may have changed.
    A module that is not `warm` keeps nothing that only speeds up its next edit.
    """

    turn: int
    module: OpenModule
    settings: EditorSettings
    anchor: Path | None
    workspace: Workspace
    configurations: int
    commits: int
    settled: bool
    warm: bool


@dataclass(frozen=True)
class _Terms:
    """What the project's settings say of a module. `excluded` says why it gets no score."""

    name: str
    options: Options = field(default_factory=Options)
    excluded: str | None = None


@dataclass(frozen=True)
class _Good:
    """A report with no error, and what it was made from."""

    turn: int
    terms: _Terms
    judged: Judged
    settled: bool
    seen: IndexView | None

    def holds_for(self, terms: _Terms, module: OpenModule) -> bool:
        return self.settled and (self.terms, self.judged.module.source) == (terms, module.source)


class Scorer:
    """`complain` gets what is wrong with the project's settings, or None when nothing is."""

    def __init__(self, indexes: Indexes, complain: Callable[[str | None], None]) -> None:
        self._indexes = indexes
        self._file: Path | None = None
        self._seen: IndexView | None = None
        self._complain = complain
        self._commit = LastCommit()
        self._terms: _Terms | None = None
        self._asked: tuple[Path, int] | None = None
        self._live = LiveAnalysis()
        self._good: _Good | None = None
        self._last_seen: OpenModule | None = None
        self._has_settled = False
        self._ruff: tuple[object, Future[Marks]] | None = None

    def view(self, request: ViewRequest) -> View:
        """Analyse one version. A fault of ours leaves the module unjudged, not the server dead."""
        try:
            return self._view(request)
        except Exception as error:
            log.exception("Scoring %s failed", request.module.uri)
            reason = f"Burnish failed on it ({type(error).__name__}); its log has the details"
            return View(request.module, Report(request.module.uri, reason), request.settled)
        finally:
            if not request.warm:
                self.rest()

    def is_outdated(self, workspace: Workspace) -> bool:
        """Whether other files now say something else than the last settled pass took from them."""
        if (seen := self._seen) is None:
            return False
        try:
            return not _agree(seen, self._indexes.up_to_date(self._file, workspace))
        except Exception:
            # Scoring it again tells the user, and the other modules are still followed.
            log.exception("Following the project of %s failed", self._file)
            return True

    @property
    def analysis(self) -> Analysis | None:
        """That of the last settled pass, while the module is warm."""
        return self._live.last_settled

    def rest(self) -> None:
        """Free what only speeds up the next edit."""
        self._live.forget_analysis()

    def _view(self, request: ViewRequest) -> View:
        module, settings = request.module, request.settings
        terms = self._configure(request)
        if terms.excluded:
            self._seen = None
            return View(module, Report(terms.name, terms.excluded), request.settled, excluded=True)
        if terms.name != self._live.path:
            self._live = LiveAnalysis(terms.name)
        marks = self._ask_ruff(request)
        if request.settled:
            view = self._indexes.up_to_date(module.path, request.workspace)
        else:
            view = self._indexes.at_hand(module.path)
        report, stale = self._report(request, terms, view)
        report = module.reworded(report)
        if request.settled or settings.changed_only:
            self._commit.update(
                module,
                terms.name,
                terms.options,
                request.commits,
                self._indexes.at_hand(module.path),
            )
        committed = self._commit.judged
        drawn = _drawn(report, request, committed, marks)
        # Before the slow analyzers have run once, a comparison would show a gain that is not there.
        before = committed.report if committed and self._has_settled else None
        root = self._indexes.root_of(module.path)
        return View(module, report, request.settled, terms.options, drawn, stale, before, root=root)

    def _configure(self, request: ViewRequest) -> _Terms:
        """While the project's settings are bad, the last good ones stay."""
        module, anchor = request.module, request.anchor
        if anchor is None:
            return _Terms(_name_without_file(module))
        # Reading them is a tenth of a quick pass. The settled one that follows reads them anyway.
        asked, self._asked = self._asked, (anchor, request.configurations)
        if self._terms and asked == self._asked and not request.settled:
            return self._terms
        if module.path and is_installed(module.path):
            self._terms = _Terms(module.path.name, excluded=INSTALLED)
            return self._terms
        try:
            if module.path and is_excluded(anchor, request.workspace.roots):
                self._terms = _Terms(module.path.name, excluded=EXCLUDED)
                return self._terms
            project = settings_for(anchor)
        except BurnishError as error:
            self._complain(str(error))
            return self._terms or _Terms(PurePath(_name_without_file(module)).name)
        self._complain(None)
        name = project.name_of(anchor) if module.path else _name_without_file(module)
        self._terms = _Terms(name, project.options_for(anchor))
        return self._terms

    def _report(
        self, request: ViewRequest, terms: _Terms, view: IndexView | None
    ) -> tuple[Report, frozenset[int]]:
        """The report to show, and the lines of the functions whose scores in it are stale."""
        module, good = request.module, self._good
        typing = not request.settled and self._follows_keys(module)
        if (
            good
            and good.holds_for(terms, module)
            and (not request.settled or _agree(good.seen, view))
        ):
            if request.settled:
                self._seen = good.seen
            return good.judged.report, frozenset()
        analyse = self._live.settled if request.settled else self._live.quick
        now = Judged(module, analyse(module.source, terms.options, view))
        if request.settled:
            self._file, self._seen = module.path, view
        if now.report.error is None:
            return self._keep(request, terms, now, view, typing=typing), frozenset()
        if self._good and not now.report.newer_syntax:
            return hold(self._good.judged, now)
        return now.report, frozenset()

    def _keep(
        self,
        request: ViewRequest,
        terms: _Terms,
        now: Judged,
        view: IndexView | None,
        *,
        typing: bool,
    ) -> Report:
        """Make a report with no error the last good one, unless the other thread got further."""
        good = self._good
        if typing and good and good.terms == terms:
            now = Judged(now.module, steady(good.judged, now))
        self._has_settled |= request.settled
        if good is None or good.turn < request.turn:
            self._good = _Good(request.turn, terms, now, request.settled, view)
        return now.report

    def _follows_keys(self, module: OpenModule) -> bool:
        before, self._last_seen = self._last_seen, module
        return before is not None and is_typing(before, module)

    def _ask_ruff(self, request: ViewRequest) -> Future[Marks] | None:
        """Start Ruff beside our own analysis, unless its answer is known or not wanted."""
        module, settings = request.module, request.settings
        if not (settings.hide_ruff and settings.diagnostics_enabled and request.anchor):
            return None
        key = (module.source, settings, request.anchor, request.configurations)
        if (known := self._ruff) and known[0] == key:
            return known[1]
        thread = ThreadPoolExecutor(1, "ruff")
        marks = thread.submit(ruff_marks, module, request.anchor, settings)
        thread.shutdown(wait=False)
        self._ruff = (key, marks)
        return marks


def _agree(seen: IndexView | None, now: IndexView | None) -> bool:
    if seen is None or now is None:
        return seen is now
    return seen.path == now.path and (
        seen.index is now.index or now.index.agrees(seen.path, seen.answers)
    )


def _drawn(
    report: Report, request: ViewRequest, committed: Judged | None, marks: Future[Marks] | None
) -> list[Finding]:
    """The findings that the editor's settings leave in sight."""
    drawn = report.findings if request.settings.diagnostics_enabled else []
    if committed and request.settings.changed_only:
        drawn = in_changed_code(drawn, request.module.lines, committed)
    if marks:
        drawn = [finding for finding in drawn if not is_marked(finding, marks.result())]
    return drawn


def _name_without_file(module: OpenModule) -> str:
    """Rules differ for tests and for notebooks, and go by the name."""
    name = name_of(module.uri)
    if module.is_notebook and not name.endswith(".ipynb"):
        return f"{name}.ipynb"
    return name
