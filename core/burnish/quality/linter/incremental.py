"""The analysis of one open document, which does again only what an edit has touched."""

import threading

from burnish.index.project import IndexView
from burnish.quality.linter.checks import CheckCache
from burnish.quality.linter.patching import Snapshot, carried_over, patched
from burnish.quality.linter.pipeline import Analysis, analyse, build_report
from burnish.quality.linter.suppressions import whole_file_suppressions
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import DEFAULT_OPTIONS, Options
from burnish.quality.model.report import Report
from burnish.quality.syntax.edited import Outline
from burnish.quality.syntax.source import normalize
from burnish.reading import MAX_CODE


class LiveAnalysis:
    """`quick` and `settled` may run at once on two threads; neither waits for the other."""

    def __init__(self, path: str = "<string>") -> None:
        self.path = path
        self.last_settled: Analysis | None = None
        self._lock = threading.Lock()
        self._file_cache: CheckCache | None = None
        self._function_cache = CheckCache()
        self._snapshot: Snapshot | None = None
        self._slow: tuple[str, list[Finding]] = ("", [])

    def quick(
        self, source: str, options: Options = DEFAULT_OPTIONS, view: IndexView | None = None
    ) -> Report:
        """The fast analyzers' findings, with the slow ones' last for each unchanged line.

        After an edit within one function, or a few top-level statements, only those are read. What
        it changes elsewhere, as when it drops the last use of an import, waits for `settled`.
        """
        text, before = normalize(source), self._snapshot
        if before and before.options == options and len(text) <= MAX_CODE:
            if text == before.outline.text:
                return before.report
            if report := patched(before, text, self._function_cache, view):
                return report
        return self._whole(source, options, view, slow=False)

    def settled(
        self, source: str, options: Options = DEFAULT_OPTIONS, view: IndexView | None = None
    ) -> Report:
        """The report that `score_in` gives."""
        return self._whole(source, options, view, slow=True)

    def forget_analysis(self) -> None:
        """Free the trees of a document that lies idle. `quick` stays quick."""
        self._file_cache, self._function_cache = None, CheckCache()
        self.last_settled = None

    def close(self) -> None:
        """Forget all that was kept."""
        self.forget_analysis()
        self._snapshot, self._slow = None, ("", [])

    def _whole(
        self, source: str, options: Options, view: IndexView | None, *, slow: bool
    ) -> Report:
        # A thread takes the cache for itself; one that finds it gone starts another.
        with self._lock:
            cache, self._file_cache = self._file_cache or CheckCache(), None
        analysis = analyse(source, self.path, options, cache, view=view, slow=slow)
        self._file_cache = cache
        if analysis.module is None:
            return build_report(analysis, self.path, options)
        read = analysis.module.source
        if slow:
            self._slow, self.last_settled = (read.text, analysis.slow), analysis
        else:
            earlier, findings = self._slow
            analysis.slow = carried_over(earlier.split("\n"), findings, read.lines)
        report = build_report(analysis, self.path, options)
        if not report.error:
            places = frozenset((finding.rule, finding.line) for finding in analysis.slow)
            silenced = whole_file_suppressions(read.text) if options.suppressions else set()
            outline = Outline(analysis.module)
            self._snapshot = Snapshot(outline, options, report, places, frozenset(silenced))
        return report
