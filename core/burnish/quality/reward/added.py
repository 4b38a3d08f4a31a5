"""Judging a completion in its file, by the findings that it adds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from burnish.quality.fixes.applying import apply_edits, compatible_edits
from burnish.quality.linter.pipeline import score
from burnish.quality.linter.relevance import AWAITING_CODE, NEEDING_WHOLE_BLOCKS
from burnish.quality.model import figures
from burnish.quality.model.finding import GRAVE, WEIGHTS, Edit, Finding
from burnish.quality.model.options import DEFAULT_OPTIONS, Options
from burnish.quality.model.report import Report
from burnish.quality.syntax.excerpt import Excerpt, isolate
from burnish.quality.syntax.repair import Repaired, repair
from burnish.quality.syntax.source import BOM, Source, indentation, normalize
from burnish.quality.syntax.statements import keyword, statements

# A file this short is judged whole, so that findings which span functions are seen too.
_WHOLE_FILE_LINES = 50
# More arguments, or the `for` of a comprehension, may yet come before a bracket closes.
_AWAITING_THE_BRACKET = frozenset(
    {
        "wrong-arguments",
        "bad-format",
        "broken-logging",
        "useless-expression",
        "undefined-name",
        "lost-cause",
    }
)


@dataclass(frozen=True)
class Verdict:
    """A completion is not `judged` where the code around it is too broken, or an analyzer failed.

    The `added` findings have their positions in the whole file, with the completion in place.
    """

    judged: bool
    breaks_syntax: bool = False
    added: tuple[Finding, ...] = ()

    @property
    def penalty(self) -> float:
        """The weight of the added findings."""
        return figures.penalty(self.added)

    @property
    def reward(self) -> float:
        """1 / (1 + penalty); 0 for a completion that breaks the syntax or was not judged."""
        return figures.reward(self.penalty) if self.judged and not self.breaks_syntax else 0.0


_UNJUDGED = Verdict(judged=False)
_BROKEN = Verdict(judged=True, breaks_syntax=True)


def judge_completions(
    prefix: str,
    suffix: str,
    completions: Sequence[str],
    path: str = "<string>",
    options: Options = DEFAULT_OPTIONS,
    *,
    finished: bool = False,
) -> list[Verdict]:
    """Judge each completion as code that is being typed. Suppressions count for nothing.

    What a later line could fix, such as an unused variable, is held against a completion only if
    it ends its function with `return` or `raise`, or if the caller says that it is `finished`.
    """
    prefix, suffix = normalize(prefix), normalize(suffix)
    is_short = prefix.count("\n") + suffix.count("\n") <= _WHOLE_FILE_LINES
    whole = is_short and _repair_around(prefix, suffix, False)
    excerpt = Excerpt(prefix, suffix) if whole else isolate(prefix, suffix)
    place = _Place(excerpt, path, replace(options, suppressions=False))

    def judge(completion: str) -> Verdict:
        verdict = place.judge_typed(completion, finished)
        if verdict.judged:
            return verdict
        # The completion may end a string that seemed endless, or start a block after a broken one.
        other = isolate(prefix + completion, suffix)
        if not other.head.endswith(completion):
            return verdict
        other = replace(other, head=other.head.removesuffix(completion))
        return replace(place, excerpt=other).judge_typed(completion, finished)

    verdicts = {text: judge(_inserted(text)) for text in dict.fromkeys(completions)}
    return [verdicts[text] for text in completions]


def judge_finished(prefix: str, suffix: str, completion: str) -> Verdict:
    """Judge a completion in its whole file, which must then parse as it stands. All normalized."""
    place = _Place(Excerpt(prefix, suffix), "<string>", Options(suppressions=False))
    return place.judge(completion, Repaired(prefix + completion + suffix))


def fix_completion(prefix: str, suffix: str, completion: str, verdict: Verdict) -> str | None:
    """The completion after the fixes that lie wholly inside it, or None if there are none.

    A suggestion is not yet working code, so a grave finding's fix may change what it does.
    """
    prefix = normalize(prefix)
    whole = Source(prefix + _inserted(completion) + normalize(suffix))
    first, last = whole.position(len(prefix)), whole.position(len(prefix + _inserted(completion)))

    def inside(edit: Edit) -> bool:
        return first <= (edit.line, edit.column) and (edit.end_line, edit.end_column) <= last

    def relative(line: int, column: int) -> tuple[int, int]:
        return line - first[0] + 1, column - first[1] + 1 if line == first[0] else column

    fixes = (it.fix for it in verdict.added if it.fix and (it.fix.safe or it.severity in GRAVE))
    edits = compatible_edits(fix for fix in fixes if all(map(inside, fix.edits)))
    moved = [
        Edit(
            *relative(edit.line, edit.column), *relative(edit.end_line, edit.end_column), edit.text
        )
        for edit in edits
    ]
    fixed = apply_edits(completion, moved)
    return fixed if fixed.strip() and fixed != completion else None


def _inserted(completion: str) -> str:
    """Normalized, but with a leading BOM kept: in the midst of a file, that is no BOM."""
    return normalize(BOM + completion)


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
class _Place:
    """A cursor in a file."""

    excerpt: Excerpt
    path: str
    options: Options

    def judge_typed(self, completion: str, finished: bool) -> Verdict:
        head, tail = self.excerpt.head, self.excerpt.tail
        repaired = repair(head + completion + tail, len(head + completion), indented=self._indented)
        if repaired is None:
            return _BROKEN if self._without_completion() else _UNJUDGED
        verdict = self.judge(completion, repaired)
        premature: set[str] = set()
        if repaired.insertions:
            premature |= NEEDING_WHOLE_BLOCKS
        if any(inserted.lstrip("_")[:1] in ")]}" for _, inserted in repaired.insertions):
            premature |= _AWAITING_THE_BRACKET
        if not finished and not _ends_a_function(head + completion):
            premature |= AWAITING_CODE
        return replace(verdict, added=tuple(it for it in verdict.added if it.rule not in premature))

    def judge(self, completion: str, repaired: Repaired) -> Verdict:
        head, tail = self.excerpt.head, self.excerpt.tail
        without = self._without_completion() or Repaired(head + tail)
        try:
            found, fault = self._findings(repaired)
            # What starts within the completion is new, which mostly spares a second analysis.
            compare = fault or any(not 0 <= it.start - len(head) < len(completion) for it in found)
            earlier, earlier_fault = self._findings(without) if compare else ([], False)
        except _TransientError:
            return _UNJUDGED
        if fault:
            return _UNJUDGED if earlier_fault else _BROKEN
        known = self._known(earlier, without, len(completion))
        added = tuple(
            new.finding
            for new in found
            if known.get((new.finding.rule, new.start), 0) < WEIGHTS[new.finding.severity]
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
                known[old.finding.rule, start] = WEIGHTS[old.finding.severity]
        return known

    @property
    def _indented(self) -> bool:
        return bool(self.excerpt.class_header)

    def _without_completion(self) -> Repaired | None:
        return _repair_around(self.excerpt.head, self.excerpt.tail, self._indented)

    def _findings(self, repaired: Repaired) -> tuple[list[_Located], bool]:
        """The findings within the excerpt, and whether it is not valid Python."""
        before, after = self.excerpt.surroundings([repaired.text])
        report = _remembered_score(before + repaired.text + after, self.path, self.options)
        frame = _Frame(repaired, before.count("\n"), self.excerpt.lines_above)
        located = [it for finding in report.findings if (it := frame.locate(finding))]
        return located, report.error is not None


@lru_cache(maxsize=8)
def _repair_around(head: str, tail: str, indented: bool) -> Repaired | None:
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
