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
from burnish_server.suggest.generate import Candidate


@dataclass(frozen=True)
class Suggestion:
    """`findings` are what the text would add to the file; `fixed` what a fix took out."""

    text: str
    confidence: float
    judged: bool = False
    breaks_syntax: bool = False
    findings: tuple[Finding, ...] = ()
    fixed: tuple[Finding, ...] = ()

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
            "judged": self.judged,
            "harmful": self.is_harmful,
            "hint": self.hint,
            "findings": [{name: getattr(f, name) for name in fields} for f in self.findings],
            "mended": [finding.rule for finding in self.fixed],
        }


def check(context: Context, candidates: Sequence[Candidate], options: Options) -> list[Suggestion]:
    """Judge each candidate, and fix a harmful one where a fix can."""
    candidates = [replace(c, text=_with_string_closed(context, c.text)) for c in candidates]
    texts = [candidate.text for candidate in candidates]
    verdicts = judge_completions(context.prefix, context.suffix, texts, context.path, options)
    pairs = zip(candidates, verdicts, strict=True)
    return [_fixed(context, candidate, verdict, options) for candidate, verdict in pairs]


def warm_up() -> None:
    """Start the analyzers, so that the first suggestion does not wait for them."""
    judge_completions("def f(x):\n    return ", "\n", ["x"])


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
    return Suggestion(
        candidate.text, candidate.confidence, verdict.judged, verdict.breaks_syntax, verdict.added
    )


def _is_severe(finding: Finding) -> bool:
    return finding.severity in GRAVE


def _names(findings: Sequence[Finding]) -> str:
    names = (all_rules()[finding.rule].what for finding in worst_first(findings))
    return ", ".join(dict.fromkeys(names))
