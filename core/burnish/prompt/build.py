"""A context becomes token ids here, for serving and for training alike."""

import re
from dataclasses import dataclass

from burnish.prompt.context import Context, Window
from burnish.prompt.formats import Parts, format_for
from burnish.prompt.healing import heal
from burnish.prompt.place import place_at
from burnish.prompt.vocabulary import Vocabulary
from burnish.prompt.window import hidden_closers, with_fresh_window

_MAX_CHARACTERS_A_TOKEN = 32


@dataclass(frozen=True)
class Prompt:
    """`typed` was taken off the end of `tokens` to heal a cut token: a sample starts with it.

    `context` has the window and the pieces that were used, and gives the same prompt again.
    """

    tokens: tuple[int, ...]
    typed: bytes
    context: Context


def build_prompt(context: Context, vocabulary: Vocabulary, budget: int) -> Prompt:
    """The prompt in the context's own window if that fits `budget` tokens, else in a new one."""
    window = context.window
    if window and 0 <= len(context.prefix) - window.start <= budget * _MAX_CHARACTERS_A_TOKEN:
        prompt = _through_window(context, window, vocabulary)
        if len(prompt.tokens) <= budget:
            return prompt
    reads_suffix = format_for(vocabulary).reads_suffix
    context = with_fresh_window(context, vocabulary, budget, reads_suffix=reads_suffix)
    return _through_window(context, context.window or Window(0, 0, 0), vocabulary)


def word_follows(context: Context) -> bool:
    """Whether the user has typed all the spaces that come before the completion."""
    place = place_at(context.prefix, context.suffix)
    return place.before.endswith((" ", "\t")) and not place.lacks_indent and not place.quote


def _through_window(context: Context, window: Window, vocabulary: Vocabulary) -> Prompt:
    split = max(window.start, window.split)
    parts = Parts(
        name=re.split(r"[\\/:]", context.path)[-1] or "main.py",
        prefix=context.prefix[window.start : split],
        middle=context.prefix[split:],
        suffix=context.suffix[hidden_closers(context) : window.end],
        pieces=context.pieces,
    )
    leading, text = format_for(vocabulary).lay_out(parts, vocabulary)
    tokens, typed = heal(text, vocabulary, word_follows=bool(text) and word_follows(context))
    return Prompt((*leading, *tokens), typed, context)
