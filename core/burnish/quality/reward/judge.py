"""The entries to the reward: for code that is being typed, and for finished code."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from burnish.quality.fixes.applying import apply_edits, compatible_edits
from burnish.quality.model.finding import GRAVE, Edit, Finding, Fix
from burnish.quality.model.options import DEFAULT_OPTIONS, Options
from burnish.quality.reward.added import Cursor, repair_around
from burnish.quality.reward.effect import has_effect
from burnish.quality.reward.verdict import BROKEN, INERT, UNJUDGED, Verdict
from burnish.quality.syntax.excerpt import Excerpt, isolate
from burnish.quality.syntax.parsing import NotJudgedError, check_limits, parse_module
from burnish.quality.syntax.repair import Repaired
from burnish.quality.syntax.source import BOM, Source, normalize

# A file this short is judged whole, so that findings which span functions are seen too.
_WHOLE_FILE_LINES = 50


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
    whole = is_short and repair_around(prefix, suffix, False)
    excerpt = Excerpt(prefix, suffix) if whole else isolate(prefix, suffix)
    cursor = Cursor(excerpt, path, replace(options, suppressions=False))

    def judge(completion: str) -> Verdict:
        verdict = cursor.judge_typed(completion, finished)
        if verdict.judged:
            return verdict
        # The completion may end a string that seemed endless, or start a block after a broken one.
        other = isolate(prefix + completion, suffix)
        if not other.head.endswith(completion):
            return verdict
        other = replace(other, head=other.head.removesuffix(completion))
        return replace(cursor, excerpt=other).judge_typed(completion, finished)

    verdicts = {text: judge(_inserted(text)) for text in dict.fromkeys(completions)}
    if finished:
        inert = (text for text in verdicts if _without_analysis(prefix, suffix, text) is INERT)
        verdicts |= {text: replace(verdicts[text], has_effect=False) for text in inert}
    return [verdicts[text] for text in completions]


def judge_finished(prefix: str, suffix: str, completion: str) -> Verdict:
    """Judge a completion in its whole file, which must then parse as it stands."""
    if verdict := _without_analysis(prefix, suffix, completion):
        return verdict
    prefix, suffix, completion = _normalized(prefix, suffix, completion)
    cursor = Cursor(Excerpt(prefix, suffix), "<string>", Options(suppressions=False))
    return cursor.judge(completion, Repaired(prefix + completion + suffix))


def _normalized(prefix: str, suffix: str, completion: str) -> tuple[str, str, str]:
    # Only at the very start of the file is U+FEFF a byte order mark.
    completion = _inserted(completion) if prefix else normalize(completion)
    return normalize(prefix), normalize(suffix), completion


def _without_analysis(prefix: str, suffix: str, completion: str) -> Verdict | None:
    """The verdict on finished code that is too large, does not parse or has no effect."""
    prefix, suffix, completion = _normalized(prefix, suffix, completion)
    text = prefix + completion + suffix
    try:
        check_limits(text)
        module = parse_module(Source(text))
    except SyntaxError:
        return BROKEN
    except NotJudgedError:
        return UNJUDGED
    return None if has_effect(module, len(prefix), len(prefix) + len(completion)) else INERT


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

    fixes = _fixes(whole.text, verdict.added)
    edits = compatible_edits(fix for fix in fixes if all(map(inside, fix.edits)))
    moved = [
        Edit(
            *relative(edit.line, edit.column), *relative(edit.end_line, edit.end_column), edit.text
        )
        for edit in edits
    ]
    fixed = apply_edits(completion, moved)
    return fixed if fixed.strip() and fixed != completion else None


def _fixes(text: str, findings: Sequence[Finding]) -> Iterator[Fix]:
    # Only the guard asks for fixes, so a reward does not load them.
    from burnish.quality.edits.rule_fixes import rule_fixes
    from burnish.quality.edits.subject import Subject

    subject = Subject(text)
    for finding in findings:
        if finding.severity in GRAVE and not finding.fix:
            yield from (it.fix for it in islice(rule_fixes(subject, finding), 1))
        elif finding.fix and (finding.fix.safe or finding.severity in GRAVE):
            yield finding.fix


def _inserted(completion: str) -> str:
    """Normalized, but with a leading BOM kept: in the midst of a file, that is no BOM."""
    return normalize(BOM + completion)
