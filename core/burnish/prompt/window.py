"""Which part of a file the model reads, and how that part is held still while the user types."""

from collections.abc import Sequence
from dataclasses import replace

from burnish.prompt.context import Context, Piece, Window
from burnish.prompt.place import place_at
from burnish.prompt.vocabulary import Vocabulary

# A new window fills only part of the budget. The rest is room to type before it has to move.
FRESH_SHARE = 0.7
_PIECES_SHARE = 0.25
_SUFFIX_SHARE = 0.15
_MARKER_TOKENS = 8
_MAX_TOKEN = 12
_ANCHOR = 200
_LEAST_SUFFIX = 160


def hidden_closers(context: Context) -> int:
    """How much of the suffix the model is not shown.

    Brackets and quotes that the editor closed come and go as one types. Showing them would change
    the middle of the prompt each time, so the model writes its own and the stop rule drops them.
    """
    place = place_at(context.prefix, context.suffix)
    return len(place.after) if place.at_line_end else 0


def with_fresh_window(
    context: Context, vocabulary: Vocabulary, budget: int, *, reads_suffix: bool
) -> Context:
    """The context with a new window, and with just the pieces that fit."""
    pieces, spent = _pieces_that_fit(context.pieces, vocabulary, int(budget * _PIECES_SHARE))
    end = 0
    if reads_suffix:
        shown = first_tokens(context.suffix, vocabulary, int(budget * _SUFFIX_SHARE))
        end = _whole_lines(context.suffix, len(shown))
        spent += len(vocabulary.encode(context.suffix[:end]))
    prefix = context.prefix
    room = max(1, int(budget * FRESH_SHARE) - spent - _MARKER_TOKENS)
    start = len(prefix) - len(last_tokens(prefix, vocabulary, room))
    if start:
        start = prefix.find("\n", start - 1) + 1 or start
    split = max(start, prefix.rfind("\n") + 1)
    return replace(context, pieces=pieces, window=Window(start, split, end))


def with_held_window(earlier: Context, later: Context) -> Context | None:
    """`later`, seen through the window of `earlier`, so that its prompt starts the same way.

    None if the cursor has moved out of that window's reach.
    """
    window = earlier.window
    if window is None:
        return None
    fixed = earlier.prefix[window.start : window.split]
    start = window.start
    if not later.prefix.startswith(fixed[:_ANCHOR], start):
        start = later.prefix.rfind(fixed[:_ANCHOR]) if start and fixed else -1
    if start < 0 or (start and len(later.prefix) - start <= len(fixed) // 2):
        return None
    skipped = hidden_closers(later)
    old, new = earlier.suffix[hidden_closers(earlier) :], later.suffix[skipped:]
    shown = max(0, window.end - hidden_closers(earlier))
    split = start + len(fixed)
    # One character more tells the end of the file from the same text with more after it.
    if not later.prefix.startswith(fixed, start) or old[: shown + 1] != new[: shown + 1]:
        split = max(start, later.prefix.rfind("\n") + 1)
        shown = _whole_lines(new, max(shown, _LEAST_SUFFIX))
    return replace(later, pieces=earlier.pieces, window=Window(start, split, skipped + shown))


def _whole_lines(text: str, size: int) -> int:
    """The length of the whole lines among the first `size` characters, if there are any."""
    return len(text) if len(text) <= size else text.rfind("\n", 1, size) + 1 or size


def first_tokens(text: str, vocabulary: Vocabulary, count: int) -> str:
    """The start of a text that takes about `count` tokens."""
    tokens = vocabulary.encode(text[: count * _MAX_TOKEN])[:count]
    return text[: len(vocabulary.decode(tokens).decode(errors="ignore"))]


def last_tokens(text: str, vocabulary: Vocabulary, count: int) -> str:
    """The end of a text that takes about `count` tokens."""
    tokens = vocabulary.encode(text[-count * _MAX_TOKEN :])[-count:]
    return text[max(0, len(text) - len(vocabulary.decode(tokens).decode(errors="ignore"))) :]


def _pieces_that_fit(
    pieces: Sequence[Piece], vocabulary: Vocabulary, room: int
) -> tuple[tuple[Piece, ...], int]:
    taken, spent = [], 0
    for piece in pieces:
        text = f"# {piece.path}\n{piece.text}\n\n"
        if len(text) > (room - spent) * _MAX_TOKEN:
            continue
        size = len(vocabulary.encode(text))
        if spent + size <= room:
            taken.append(piece)
            spent += size
    return tuple(taken), spent
