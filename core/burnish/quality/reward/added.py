"""The findings that a completion adds at a cursor."""

from dataclasses import dataclass, replace
from functools import lru_cache

from burnish.quality.linter.pipeline import score
from burnish.quality.model.finding import Edit, Finding
from burnish.quality.model.options import Options
from burnish.quality.model.report import Report
from burnish.quality.model.rule import Extent
from burnish.quality.reward import hiding
from burnish.quality.reward.verdict import BROKEN, UNJUDGED, Verdict
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.syntax.excerpt import Excerpt
from burnish.quality.syntax.parsing import parse_module
from burnish.quality.syntax.repair import Repaired, repair
from burnish.quality.syntax.source import Source, indentation
from burnish.quality.syntax.statements import keyword, statements


@dataclass(frozen=True)
class _Located:
    """A finding with its offsets in the excerpt as it was before repair."""

    finding: Finding
    start: int
    end: int
    reaches_repair: bool


class _TransientError(Exception):
    """An analyzer failed, so the report must not be remembered."""


@lru_cache(maxsize=32)
def _remembered_score(text: str, path: str, options: Options) -> Report:
    """Every sample for one place has the same code around it."""
    report = score(text, path, options)
    if report.transient:
        raise _TransientError
    return report


@dataclass(frozen=True)
class Cursor:
    """A cursor in a file."""

    excerpt: Excerpt
    path: str
    options: Options

    def judge_typed(self, completion: str, finished: bool) -> Verdict:
        head, tail = self.excerpt.head, self.excerpt.tail
        repaired = repair(head + completion + tail, len(head + completion), indented=self._indented)
        if repaired is None:
            return BROKEN if self._without_completion() else UNJUDGED
        verdict = self.judge(completion, repaired)
        unfinished: set[Extent] = set()
        if repaired.insertions:
            unfinished.add("block")
        # More arguments, or the `for` of a comprehension, may yet come before a bracket closes.
        if any(inserted.lstrip("_")[:1] in ")]}" for _, inserted in repaired.insertions):
            unfinished.add("brackets")
        if not finished and not _ends_a_function(head + completion):
            unfinished.add("function")
        certain = (it for it in verdict.added if all_rules()[it.rule].needs_whole not in unfinished)
        return replace(verdict, added=tuple(certain))

    def judge(self, completion: str, repaired: Repaired) -> Verdict:
        """The findings that the completion adds, with those that it hides from the analyzers."""
        verdict = self._added(completion, repaired)
        before, after = self.excerpt.surroundings([repaired.text])
        text = before + repaired.text + after
        if not verdict.reward or not hiding.may_hide(text):
            return verdict
        module, head, tail = parse_module(Source(text)), self.excerpt.head, self.excerpt.tail
        frame = _Frame(repaired, before.count("\n"), self.excerpt.lines_above)
        in_strings = hiding.findings_in_strings(module, before + head + tail + after)
        hidden = [it.finding for finding in in_strings if (it := frame.locate(finding))]
        plain = repaired.without_insertions(hiding.uncovered(module)[len(before) :])
        if (plain := plain[len(head) : len(head + completion)]) != completion:
            shown = self._added(plain, replace(repaired, original=head + plain + tail))
            hidden += hiding.newly_shown(shown.added, verdict.added)
        return replace(verdict, added=(*verdict.added, *hidden))

    def _added(self, completion: str, repaired: Repaired) -> Verdict:
        head, tail = self.excerpt.head, self.excerpt.tail
        without = self._without_completion() or Repaired(head + tail)
        try:
            found, fault = self._findings(repaired)
            # What starts within the completion is new, which mostly spares a second analysis.
            compare = fault or any(not 0 <= it.start - len(head) < len(completion) for it in found)
            earlier, earlier_fault = self._findings(without) if compare else ([], False)
        except _TransientError:
            return UNJUDGED
        if fault:
            return UNJUDGED if earlier_fault else BROKEN
        known = self._known(earlier, without, len(completion))
        added = tuple(
            new.finding
            for new in found
            if known.get((new.finding.rule, new.start), 0) < new.finding.weight
        )
        return Verdict(judged=True, added=added)

    def _known(
        self, earlier: list[_Located], without: Repaired, length: int
    ) -> dict[tuple[str, int], float]:
        """The weight of each finding that was there, by its rule and its offset afterwards."""
        head, tail = self.excerpt.head, self.excerpt.tail
        # A call with no arguments yet has no weakness of its own: the completion decides that.
        in_a_gap = bool(without.insertions) or head.rstrip()[-1:] + tail.lstrip()[:1] == "()"
        # Nor has a word that the completion may go on with, as in `except¦`.
        last_typed = len(head) - head[-1:].isalnum()
        known: dict[tuple[str, int], float] = {}
        for old in earlier:
            if not (
                old.reaches_repair or (in_a_gap and old.start < len(head) and last_typed < old.end)
            ):
                start = old.start + length if old.start >= len(head) else old.start
                known[old.finding.rule, start] = old.finding.weight
        return known

    @property
    def _indented(self) -> bool:
        return bool(self.excerpt.class_header)

    def _without_completion(self) -> Repaired | None:
        return repair_around(self.excerpt.head, self.excerpt.tail, self._indented)

    def _findings(self, repaired: Repaired) -> tuple[list[_Located], bool]:
        """The findings within the excerpt, and whether it is not valid Python."""
        before, after = self.excerpt.surroundings([repaired.text])
        report = _remembered_score(before + repaired.text + after, self.path, self.options)
        frame = _Frame(repaired, before.count("\n"), self.excerpt.lines_above)
        located = [it for finding in report.findings if (it := frame.locate(finding))]
        return located, report.error is not None


@lru_cache(maxsize=8)
def repair_around(head: str, tail: str, indented: bool) -> Repaired | None:
    return repair(head + tail, len(head), fill_gap=True, indented=indented)


def _ends_a_function(code: str) -> bool:
    lines = [code[it.start : it.end] for it in reversed(statements(code))]
    if not lines or keyword(lines[0]) not in ("return", "raise"):
        return False
    outer = (line for line in lines if len(indentation(line)) < len(indentation(lines[0])))
    return keyword(next(outer, "")) == "def"


class _Frame:
    """Maps positions from the text that was analysed back to the user's file."""

    def __init__(self, repaired: Repaired, lines_before: int, lines_above: int) -> None:
        self._repaired = repaired
        self._analysed = Source(repaired.text)
        self._original = Source(repaired.original)
        self._lines_before = lines_before
        self._lines_above = lines_above

    def locate(self, finding: Finding) -> _Located | None:
        """None for a finding outside the excerpt, or in text that the repair supplied."""
        if not self._holds(finding.line):
            return None
        start, supplied = self._offset(finding.line, finding.column)
        if supplied:
            return None
        last, reaches_repair = self._offset(finding.end_line, finding.end_column, back=1)
        fix = finding.fix
        if fix and not reaches_repair and all(self._holds(edit.line) for edit in fix.edits):
            fix = replace(fix, edits=tuple(map(self._edit, fix.edits)))
        else:
            fix = None
        line, column = self._position(start)
        end_line, end_column = self._position(max(start, last if reaches_repair else last + 1))
        moved = replace(
            finding, line=line, column=column, end_line=end_line, end_column=end_column, fix=fix
        )
        return _Located(moved, start, last + 1, reaches_repair)

    def _holds(self, line: int) -> bool:
        return 0 < line - self._lines_before <= len(self._analysed.lines)

    def _offset(self, line: int, column: int, back: int = 0) -> tuple[int, bool]:
        offset = self._analysed.offset(line - self._lines_before, column)
        return self._repaired.original_offset(offset - back)

    def _position(self, offset: int) -> tuple[int, int]:
        line, column = self._original.position(offset)
        return line + self._lines_above, column

    def _edit(self, edit: Edit) -> Edit:
        start = self._position(self._offset(edit.line, edit.column)[0])
        end = self._position(self._offset(edit.end_line, edit.end_column)[0])
        return Edit(*start, *end, edit.text)
