"""The loop that writes tokens, with guesses at the next ones drawn from the prompt."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from burnish_server.inference.engine import Engine
from burnish_server.inference.options import Scores

T = TypeVar("T")

_MAX_MATCH = 6
_MIN_MATCH = 3


def decode(
    engine: Engine,
    prompt: Sequence[int],
    choose: Callable[[Scores], tuple[int, T]],
    *,
    drafts: bool = True,
) -> Iterator[tuple[int, T]]:
    """What `choose` gives, a token and whatever goes with it, until the context is full."""
    tokens = list(prompt)
    guess = partial(draft_from, tokens, engine.tuning.draft if drafts else 0)
    while len(tokens) < engine.length:
        chosen = choose(engine.predict(tokens, guess))
        tokens.append(chosen[0])
        yield chosen


def draft_from(tokens: Sequence[int], count: int) -> Sequence[int]:
    """What followed the latest and longest earlier appearance of the sequence's end."""
    last = len(tokens) - 1
    best, longest = 0, _MIN_MATCH - 1
    for index in range(last - 1, -1, -1) if count else ():
        size = 0
        while size < min(_MAX_MATCH, index + 1) and tokens[index - size] == tokens[last - size]:
            size += 1
        if size > longest:
            best, longest = index + 1, size
    return tokens[best : best + count] if best else ()
