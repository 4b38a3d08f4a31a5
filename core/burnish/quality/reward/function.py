"""The quality reward, in the form that TRL's `reward_funcs` takes."""

from collections.abc import Sequence
from typing import Any

from burnish.quality.reward.chat import Message, fenced_code, texts_by
from burnish.quality.reward.judge import judge_finished
from burnish.quality.reward.request import request_of


def quality_reward(
    prompts: Sequence[str | Sequence[Message]] | None,
    completions: Sequence[str | Sequence[Message]],
    **kwargs: Any,
) -> list[float]:
    """1 / (1 + W) for each completion, where W weighs the findings that it adds.

    Plain text continues its prompt, and is followed by its `suffix` if that column is given. A chat
    completion is judged by its fenced code, after the code that its prompt gives. Code that is
    empty, has no effect, does not parse, could not be judged or lacks the function that the prompt
    asks for gets 0. Suppression comments change nothing.
    """
    befores = _column("prompts", prompts, len(completions))
    afters = _column("suffix", kwargs.get("suffix"), len(completions))
    cases = [_case(*row) for row in zip(befores, completions, afters, strict=True)]
    rewards = {
        (prefix, completion, suffix): judge_finished(prefix, suffix, completion).reward
        for prefix, completion, suffix in dict.fromkeys(cases)
    }
    return [rewards[case] for case in cases]


def _column(name: str, values: Sequence[Any] | None, length: int) -> Sequence[Any]:
    if values is None or isinstance(values, str):
        return [values] * length
    if len(values) != length:
        raise ValueError(f"{name} has {len(values)} items but completions has {length}")
    return values


def _case(prompt: Any, completion: Any, suffix: str | None) -> tuple[str, str, str]:
    is_chat = bool(prompt) and not isinstance(prompt, str)
    if isinstance(completion, str) and not is_chat:
        return prompt or "", completion, suffix or ""
    asked = prompt if is_chat else [{"role": "user", "content": prompt or ""}]
    before = texts_by(asked, "system", "user", "assistant")
    request = request_of(tuple(before), "".join(texts_by(asked, "user")[-1:]))
    if isinstance(completion, str):
        blocks = fenced_code(texts_by([{"content": completion}], None)) or [completion]
    else:
        messages = [completion] if isinstance(completion, dict) else completion or ()
        blocks = fenced_code(texts_by(messages, None, "assistant"))
    return (*request.judged_in(blocks), "")
