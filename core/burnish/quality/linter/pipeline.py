"""From source to report: parse, run the analyzers side by side, merge, and work out the figures."""

import logging
import sys
from contextlib import nullcontext
from dataclasses import dataclass, field, replace

from burnish.index.project import IndexView
from burnish.quality.fixes.comments import Comments
from burnish.quality.linter import relevance
from burnish.quality.linter.checks import CheckCache, run_checks
from burnish.quality.linter.merging import merge, once_per_function
from burnish.quality.linter.quoting import without_secrets
from burnish.quality.linter.suppression_review import review_suppressions
from burnish.quality.linter.suppressions import unsuppressed, without_numbered
from burnish.quality.model import figures
from burnish.quality.model.finding import Finding
from burnish.quality.model.naming import is_test_file
from burnish.quality.model.options import DEFAULT_OPTIONS, Options
from burnish.quality.model.report import FunctionScore, Report, Suppression
from burnish.quality.syntax.budget import budget_for
from burnish.quality.syntax.parsing import (
    AnalyzerError,
    NotJudgedError,
    ParsedModule,
    check_limits,
    parse_module,
)
from burnish.quality.syntax.recovery import recover
from burnish.quality.syntax.source import Source, normalize
from burnish.quality.tools.bandit import unpinned_downloads
from burnish.quality.tools.diagnostics import disarm, without_empty_encodings, without_waivers
from burnish.quality.tools.process import HUGE_CHARACTERS, Diagnostic, Tool, working
from burnish.quality.tools.radon import complex_functions
from burnish.quality.tools.ruff import RUFF, read_ruff
from burnish.quality.tools.ty import TY, read_ty

logger = logging.getLogger(__name__)


@dataclass
class Analysis:
    """What the analyzers saw, before any setting or suppression.

    `fault` says why the file as a whole has no score. `slow` holds the findings of ty and bandit.
    """

    module: ParsedModule | None = None
    fault: NotJudgedError | None = None
    masked: frozenset[int] = frozenset()
    own: list[Finding] = field(default_factory=list)
    linted: list[Finding] = field(default_factory=list)
    slow: list[Finding] = field(default_factory=list)
    newer_syntax: bool = False
    by_every_analyzer: bool = False


def score(source: str, path: str = "<string>", options: Options = DEFAULT_OPTIONS) -> Report:
    """Judge Python source alone. Code that cannot be judged gives a report with an `error`."""
    if not isinstance(source, str):
        raise TypeError(f"source must be text, not {type(source).__name__}; decode it first")
    return build_report(analyse(source, path, options), path, options)


def score_in(
    view: IndexView | None,
    source: str,
    path: str,
    options: Options,
    cache: CheckCache | None = None,
) -> Report:
    """Judge a file of a project."""
    return build_report(analyse(source, path, options, cache, view=view), path, options)


def analyse(
    code: str | ParsedModule,
    path: str,
    options: Options,
    cache: CheckCache | None = None,
    *,
    view: IndexView | None = None,
    slow: bool = True,
    whole_file: bool = True,
) -> Analysis:
    """Run the analyzers, less the slow ones or those that span functions if asked. Never raises."""
    try:
        text = normalize(code) if isinstance(code, str) else code.source.text
        check_limits(text)
        run = _Run(
            path.endswith(".pyi"), is_test_file(path), options, cache, slow, whole_file, view
        )
        with budget_for(text):
            return run.analyse(Source(text)) if isinstance(code, str) else run.sound(code)
    except NotJudgedError as error:
        return Analysis(fault=error)
    except Exception as error:
        # A fault in one check must cost one file its score, not end a training run or an editor.
        logger.debug("Analysis of %s failed", path, exc_info=True)
        cause = f"an analyzer failed ({type(error).__name__}). Exclude the file."
        return Analysis(fault=AnalyzerError(cause))


def build_report(analysis: Analysis, path: str, options: Options) -> Report:
    """Apply the settings and suppressions to an analysis, and work out its figures."""
    module, fault = analysis.module, analysis.fault
    if module is None:
        line, transient = fault.line if fault else None, isinstance(fault, AnalyzerError)
        return Report(path, error=str(fault), error_line=line, transient=transient)
    findings = merged = _merged(analysis, module, path, options)
    if options.suppressions:
        findings = unsuppressed(findings, module)
    findings = once_per_function(findings, module.functions)
    if options.suppressions:
        findings = without_numbered(findings, module.source)
    suppressions: list[Suppression] = []
    if options.suppressions and analysis.by_every_analyzer and fault is None:
        suppressions, findings = review_suppressions(module, merged, findings, options)
    findings = list(map(Comments(module.source, module.statement_lines).kept_in, findings))
    findings = without_secrets(findings, module.source.text)
    functions = [
        FunctionScore(it.name, it.node.lineno, it.last_line, 100, it.first_line)
        for it in module.functions
    ]
    report = figures.judged_report(path, functions, findings)
    if fault is None:
        return replace(report, suppressions=suppressions)
    whole = [
        it for it in report.functions if analysis.masked.isdisjoint(range(it.line, it.end_line + 1))
    ]
    return Report(
        path,
        error=str(fault),
        partial=bool(whole or findings or analysis.newer_syntax),
        functions=whole,
        findings=findings,
        error_line=fault.line,
        newer_syntax=analysis.newer_syntax,
    )


def every_finding(analysis: Analysis, path: str, options: Options) -> list[Finding]:
    """The findings that no comment suppresses, before a function's repeats are dropped."""
    if (module := analysis.module) is None:
        return []
    findings = _merged(analysis, module, path, options)
    return unsuppressed(findings, module) if options.suppressions else findings


def _merged(analysis: Analysis, module: ParsedModule, path: str, options: Options) -> list[Finding]:
    groups = (analysis.own, analysis.linted, analysis.slow)
    relevant = (relevance.for_file(group, path, module) for group in groups)
    return merge(relevance.as_configured(group, options) for group in relevant)


@dataclass(frozen=True)
class _Run:
    """One analysis of one text. A stub has no behaviour to check, so only ruff reads it."""

    is_stub: bool
    is_test: bool
    options: Options
    cache: CheckCache | None
    slow: bool
    whole_file: bool
    view: IndexView | None

    def analyse(self, source: Source) -> Analysis:
        try:
            module = parse_module(source)
        except SyntaxError as error:
            return self._broken(source, error)
        return self.sound(module)

    def sound(self, module: ParsedModule) -> Analysis:
        analysis, text = Analysis(module), disarm(module.source.text)
        analysis.by_every_analyzer = self.slow and self.whole_file
        with_ty = self.slow and not self.is_stub
        shown = without_empty_encodings(
            text if self.options.suppressions else without_waivers(text)
        )
        if len(text) > HUGE_CHARACTERS:
            # One at a time: a tool's process ends after a huge text, which frees its memory.
            type_errors = _answer(TY, text) if with_ty else []
            diagnostics = _answer(RUFF, shown, self._suffix)
            analysis.own = self._own(module)
        else:
            # ty first: a thread that waits its turn for ty must not hold a ruff meanwhile.
            with working(TY, text) if with_ty else nullcontext(list) as typed:
                with working(RUFF, shown, self._suffix) as linted:
                    analysis.own = self._own(module)
                    diagnostics = linted()
                type_errors = typed()
        if with_ty:
            analysis.slow = read_ty(
                type_errors, module, in_project=self.view is not None
            ) + unpinned_downloads(module)
        analysis.linted, fault = read_ruff(
            diagnostics,
            (module.source, shown),
            module,
            frozenset(),
            waivers=self.options.suppressions,
        )
        if self.view:
            analysis.linted = relevance.in_project(analysis.linted, self.view)
        if fault:
            analysis.fault, analysis.masked = _syntax_error(*fault), frozenset(fault[:1])
        return analysis

    def _own(self, module: ParsedModule) -> list[Finding]:
        if self.is_stub:
            return []
        found = run_checks(
            module,
            self.options,
            self.cache,
            whole_file=self.whole_file,
            view=self.view,
            is_test=self.is_test,
        )
        known = self.cache.complexities if self.cache else None
        return found + complex_functions(module, self.options.thresholds.complexity, known)

    def _broken(self, source: Source, error: SyntaxError) -> Analysis:
        line = error.lineno or 1
        recovered = recover(source)
        if recovered is None:
            return Analysis(fault=_syntax_error(line, error.msg))
        module, masked = recovered.module, recovered.masked
        shown = disarm(source.text)
        diagnostics = _answer(RUFF, shown, self._suffix)
        found = self.sound(module)
        groups = (found.own, found.linted, found.slow)
        own, lints, slow = (relevance.away_from_damage(group, recovered) for group in groups)
        whole, fault = read_ruff(
            diagnostics, (source, shown), module, masked, waivers=self.options.suppressions
        )
        if fault:
            return Analysis(module, _syntax_error(line, error.msg), masked, own, lints, slow)
        return Analysis(module, _newer_syntax(line), masked, own, whole, slow, newer_syntax=True)

    @property
    def _suffix(self) -> str:
        return ".pyi" if self.is_stub else ".py"


def _answer(tool: Tool, text: str, suffix: str = ".py") -> list[Diagnostic]:
    with working(tool, text, suffix) as result:
        return result()


def _syntax_error(line: int, cause: str) -> NotJudgedError:
    return NotJudgedError(f"syntax error on line {line}: {cause.rstrip('.')}", line)


def _newer_syntax(line: int) -> NotJudgedError:
    running = f"{sys.version_info.major}.{sys.version_info.minor}"
    return NotJudgedError(
        f"line {line} has syntax newer than Python {running}. Run Burnish on a newer Python "
        "for a full score.",
        line,
    )
