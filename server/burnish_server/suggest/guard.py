"""The quality guard: each candidate is scored in its file before anyone sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from burnish.prompt.context import Context
from burnish.prompt.place import place_at
from burnish.quality.model import figures
from burnish.quality.model.finding import GRAVE, Finding, worst_first
from burnish.quality.model.options import Options
from burnish.quality.reward.judge import fix_completion, judge_completions
from burnish.quality.reward.verdict import Verdict
from burnish.quality.rules.catalogue import all_rules
from burnish.quality.syntax.excerpt import isolate
from burnish.quality.syntax.repair import repair
from burnish.quality.syntax.source import Source
from burnish_server.suggest.generate import Candidate

# The repair knows the rest, but not `def name`, `from`, or an open field of an f-string.
_PLACEHOLDER_STARTS = ("", "()", " _", "}", "_}")


@dataclass(frozen=True)
class Suggestion:
    """`findings` are what the text would add to the file; `fixed` what a fix took out."""

    text: str
    confidence: float
    judged: bool = False
    breaks_syntax: bool = False
    findings: tuple[Finding, ...] = ()
    fixed: tuple[Finding, ...] = ()
    ends_line: bool = True

    @property
    def is_harmful(self) -> bool:
        """Such a suggestion is never offered unasked."""
        return self.breaks_syntax or any(map(_is_severe, self.findings))

    @property
    def penalty(self) -> float:
        """The weight of what it would add."""
        return figures.penalty(self.findings)

    @property
    def hint(self) -> str:
        """A few words for the editor to show beside the text."""
        parts = {"mended": self.fixed, "adds": self.findings}
        return "; ".join(f"{verb}: {_names(found)}" for verb, found in parts.items() if found)

    def as_json(self) -> dict[str, Any]:
        """What a client needs to show it."""
        fields = ("rule", "dimension", "severity", "cwe", "message")
        return {
            "text": self.text,
            "confidence": self.confidence,
            "ends_line": self.ends_line,
            "judged": self.judged,
            "harmful": self.is_harmful,
            "hint": self.hint,
            "findings": [{name: getattr(f, name) for name in fields} for f in self.findings],
            "mended": [finding.rule for finding in self.fixed],
        }


def check(context: Context, candidates: Sequence[Candidate], options: Options) -> list[Suggestion]:
    """Judge each candidate, and fix a harmful one where a fix can."""
    candidates = [replace(c, text=_with_string_closed(context, c.text)) for c in candidates]
    return [_fixed(context, it, _verdict(context, it, options), options) for it in candidates]


def unjudged(candidate: Candidate) -> Suggestion:
    """The candidate as it was written."""
    return Suggestion(candidate.text, candidate.confidence, ends_line=candidate.ends_line)


def warm_up() -> None:
    """Start the analyzers, so that the first suggestion does not wait for them."""
    judge_completions("def f(x):\n    return ", "\n", ["x"])


def _verdict(context: Context, candidate: Candidate, options: Options) -> Verdict:
    """A run of words may stop anywhere, as in `x =`. It is judged with a placeholder after it."""
    prefix, suffix, text = context.prefix, context.suffix, candidate.text
    [verdict] = judge_completions(prefix, suffix, [text], context.path, options)
    if candidate.ends_line or not verdict.breaks_syntax:
        return verdict
    ending = _placeholder(prefix + text, suffix)
    [verdict] = judge_completions(prefix, suffix, [text + ending], context.path, options)
    end = Source(prefix + text).position(len(prefix + text))
    own = (replace(it, fix=None) for it in verdict.added if (it.line, it.column) < end)
    return replace(verdict, added=tuple(own))


def _placeholder(prefix: str, suffix: str) -> str:
    """What finishes the statement at the cursor, or nothing if it is broken already."""
    around = isolate(prefix, suffix)
    for start in _PLACEHOLDER_STARTS:
        head, indented = around.head + start, bool(around.class_header)
        if found := repair(head + around.tail, len(head), fill_gap=True, indented=indented):
            return start + "".join(added for at, added in found.insertions if at == len(head))
    return ""


def _left_open(context: Context, text: str) -> str:
    """The quotes of a long string that the text starts, and that would swallow the file's rest."""
    before = place_at(context.prefix, context.suffix)
    after = place_at(context.prefix + text, context.suffix)
    is_new = len(after.quote) == 3 and after.quote != before.quote
    return after.quote if is_new and not after.quote_closed else ""


def _with_string_closed(context: Context, text: str) -> str:
    """A sample may end inside a docstring. One that has no words yet is not worth closing."""
    quote = _left_open(context, text)
    head, _, words = (context.prefix + text).rpartition(quote) if quote else ("", "", "")
    if not words.strip():
        return text
    line = head.rpartition("\n")[2]
    return text + ("\n" + line.removesuffix(line.lstrip()) if "\n" in words else "") + quote


def _fixed(
    context: Context, candidate: Candidate, verdict: Verdict, options: Options
) -> Suggestion:
    original = _with_verdict(candidate, verdict)
    if _left_open(context, candidate.text):
        return replace(original, breaks_syntax=True)
    if not any(map(_is_severe, verdict.added)):
        return original
    text = fix_completion(context.prefix, context.suffix, candidate.text, verdict)
    if not text or not text.strip():
        return original
    [again] = judge_completions(context.prefix, context.suffix, [text], context.path, options)
    fixed = _with_verdict(replace(candidate, text=text), again)
    if fixed.is_harmful or not fixed.judged:
        return original
    left = {finding.rule for finding in again.added}
    return replace(fixed, fixed=tuple(f for f in verdict.added if f.rule not in left))


def _with_verdict(candidate: Candidate, verdict: Verdict) -> Suggestion:
    return replace(
        unjudged(candidate),
        judged=verdict.judged,
        breaks_syntax=verdict.breaks_syntax,
        findings=verdict.added,
    )


def _is_severe(finding: Finding) -> bool:
    return finding.severity in GRAVE


def _names(findings: Sequence[Finding]) -> str:
    names = (all_rules()[finding.rule].what for finding in worst_first(findings))
    return ", ".join(dict.fromkeys(names))
