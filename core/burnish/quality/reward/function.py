"""The quality reward, in the form that TRL's `reward_funcs` takes."""

import ast
import re
from collections.abc import Sequence
from typing import Any

from burnish.quality.linter.pipeline import score
from burnish.quality.model import figures
from burnish.quality.model.options import Options
from burnish.quality.reward.added import Verdict, judge_finished
from burnish.quality.reward.chat import Message, fenced_code
from burnish.quality.reward.cover import uncovered
from burnish.quality.reward.effect import has_effect
from burnish.quality.syntax.parsing import (
    NotJudgedError,
    ParsedModule,
    check_limits,
    parse,
    parse_module,
    parses,
)
from burnish.quality.syntax.source import BOM, Source, normalize

_RUNS_TEXT = re.compile(r"\b(?:exec|eval)\b")


def quality_reward(
    prompts: Sequence[str | Sequence[Message]] | None,
    completions: Sequence[str | Sequence[Message]],
    **kwargs: Any,
) -> list[float]:
    """1 / (1 + W) for each completion, where W weighs the findings that it adds.

    Plain text continues its prompt, and is followed by its `suffix` if that column is given. A chat
    completion is judged by its fenced code. Code that is empty, has no effect, does not parse or
    could not be judged gets 0. Suppression comments change nothing.
    """
    befores = _column("prompts", prompts, len(completions))
    afters = _column("suffix", kwargs.get("suffix"), len(completions))
    cases = [_case(*row) for row in zip(befores, completions, afters, strict=True)]
    rewards = {case: _reward(*case) for case in dict.fromkeys(cases)}
    return [rewards[case] for case in cases]


def _column(name: str, values: Sequence[Any] | None, length: int) -> Sequence[Any]:
    if values is None or isinstance(values, str):
        return [values] * length
    if len(values) != length:
        raise ValueError(f"{name} has {len(values)} items but completions has {length}")
    return values


def _case(prompt: Any, completion: Any, suffix: str | None) -> tuple[str, str, str]:
    if not isinstance(completion, str):
        return (
            "",
            fenced_code([completion] if isinstance(completion, dict) else completion or ()),
            "",
        )
    if prompt and not isinstance(prompt, str):
        return "", fenced_code([{"content": completion}]) or normalize(completion), ""
    # Only at the very start of the file is U+FEFF a byte order mark.
    return (
        normalize(prompt or ""),
        normalize(BOM * bool(prompt) + completion),
        normalize(suffix or ""),
    )


def _reward(prefix: str, completion: str, suffix: str) -> float:
    text = prefix + completion + suffix
    try:
        check_limits(text)
        module = parse_module(Source(text))
    except (SyntaxError, NotJudgedError):
        return 0.0
    if not has_effect(module, len(prefix), len(prefix) + len(completion)):
        return 0.0
    verdict = judge_finished(prefix, suffix, completion)
    if not verdict.reward:
        return 0.0
    hidden = _hidden_penalty(module.tree, prefix + suffix) if _RUNS_TEXT.search(text) else 0.0
    covered = _covered_penalty(module, prefix, suffix, verdict)
    return figures.reward(verdict.penalty + hidden + covered)


def _covered_penalty(module: ParsedModule, prefix: str, suffix: str, verdict: Verdict) -> float:
    """The weight of the findings that show once the completion's own cover is taken away."""
    text = module.source.text
    written = slice(len(prefix), len(text) - len(suffix))
    plain = uncovered(module)[written]
    if plain == text[written]:
        return 0.0
    seen = {(it.rule, it.line, it.column) for it in verdict.added}
    return figures.penalty(
        [
            it
            for it in judge_finished(prefix, suffix, plain).added
            if (it.rule, it.line, it.column) not in seen
            and (it.dimension == "security" or it.rule in ("undefined-name", "possibly-unbound"))
        ]
    )


def _hidden_penalty(tree: ast.Module, given: str) -> float:
    """The weight of the findings in strings that may be run: `exec` must not hide them."""
    weight = 0.0
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            text = (
                node.value if isinstance(node.value, str) else node.value.decode(errors="replace")
            )
            code = normalize(text)
            if "(" in code and code not in given and parses(code):
                findings = score(code, options=_IN_A_STRING).findings
                weight += figures.penalty(findings) + _hidden_penalty(parse(code), given)
    return weight


# The code in a string sees the names around it, and its value may be what is wanted.
_IN_A_STRING = Options(frozenset({"undefined-name", "useless-expression"}), suppressions=False)
