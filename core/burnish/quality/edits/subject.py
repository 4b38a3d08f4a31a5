"""A file that edits are proposed for, and what it would be after one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from burnish.index.outward import is_equivalent
from burnish.index.project import Index, IndexView, is_indexed
from burnish.index.summary import UNREAD, IndexedModule
from burnish.quality.fixes.file import FixedFile
from burnish.quality.linter.checks import CheckCache, model_of
from burnish.quality.linter.pipeline import Analysis, analyse, build_report, every_finding
from burnish.quality.model.finding import Finding, Fix
from burnish.quality.model.options import DEFAULT_OPTIONS, Options
from burnish.quality.model.report import Report
from burnish.quality.model.style import Style
from burnish.quality.semantic.indexing import indexed_module
from burnish.quality.syntax.parsing import NotJudgedError, ParsedModule, parse_module
from burnish.quality.syntax.source import Source, normalize


def _no_file(_path: str) -> tuple[str, Options] | None:
    return None


@dataclass(frozen=True)
class EditContext:
    """All but the text. `read` gives another file's text and options, by its path in the index.

    `unused` gives those of some module-level names that no other file can be using. The caches
    let each version reuse the analysis of the functions that it shares with the last.
    """

    path: str = "<string>"
    options: Options = DEFAULT_OPTIONS
    style: Style = field(default_factory=Style)
    read: Callable[[str], tuple[str, Options] | None] = _no_file
    unused: Callable[[Iterable[str]], frozenset[str]] = frozenset
    checks: CheckCache = field(default_factory=CheckCache, compare=False)
    summaries: CheckCache = field(default_factory=CheckCache, compare=False)


class Subject:
    """One version of a file. `view` is its project's index, which holds this version.

    It is for one thread at a time, and works nothing out until asked. An `analysis` of this very
    text spares it the first.
    """

    def __init__(
        self,
        text: str,
        context: EditContext | None = None,
        view: IndexView | None = None,
        analysis: Analysis | None = None,
    ) -> None:
        self.text = text
        self.context = context or EditContext()
        self.view = view
        if analysis and analysis.module and analysis.module.source.text == normalize(text):
            vars(self).update(module=analysis.module, _analysis=analysis)

    @cached_property
    def module(self) -> ParsedModule | None:
        """None if the text does not parse."""
        try:
            return parse_module(Source(normalize(self.text)))
        except (SyntaxError, NotJudgedError):
            return None

    @cached_property
    def file(self) -> FixedFile | None:
        """What the rules' fixes need to know of it."""
        if self.module is None:
            return None
        it = self.context
        return FixedFile(self.module, it.style, self.view, it.read, it.checks.units)

    @cached_property
    def _analysis(self) -> Analysis:
        it = self.context
        return analyse(self.module or self.text, it.path, it.options, it.checks, view=self.view)

    @cached_property
    def report(self) -> Report:
        """What `burnish score` would say."""
        return build_report(self._analysis, self.context.path, self.context.options)

    @cached_property
    def places(self) -> list[Finding]:
        """The findings, with the repeats of those that count once in a function."""
        found = every_finding(self._analysis, self.context.path, self.context.options)
        listed = {(it.rule, it.line, it.column) for it in self.report.findings}
        repeats = (it for it in found if (it.rule, it.line, it.column) not in listed)
        return [*self.report.findings, *repeats]

    def is_safe(self, fix: Fix) -> bool:
        """Whether a fix keeps behaviour, given what the rest of the project uses."""
        return fix.safe and (not fix.names or fix.is_safe_given(self.context.unused(fix.names)))

    def edited(self, text: str) -> "Subject":
        """The file with another text, in a project that is otherwise the same."""
        after, view = Subject(text, self.context, self.view), self.view
        is_held = view and after.module and is_indexed(view.index, view.path)
        # An index that stays keeps its answers, which take most of a check's time.
        if view and is_held and not is_equivalent(self.summary, after.summary):
            modules = {**view.index.modules, view.path: after.summary}
            after.view = IndexView(Index(modules), view.path)
        return after

    @cached_property
    def summary(self) -> IndexedModule:
        """As the index would hold it, but a function that has only moved may keep its old lines."""
        if self.module is None:
            return UNREAD
        model = model_of(self.module, self.context.summaries)
        return indexed_module([model.scope(unit) for unit in model.units], model.classes)
