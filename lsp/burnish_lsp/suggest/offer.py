"""A suggestion on the screen, which stays good while the user types through it."""

from dataclasses import dataclass, replace

from burnish.prompt.context import Context
from burnish.prompt.place import indent_width, opens_block, place_at
from burnish.prompt.stop import cut

_CLOSERS = ")]}\"'"


@dataclass(frozen=True)
class Offer:
    """`id` is that of its record. One that was asked for `by_hand` may be unsure or `harmful`.

    Its `imports` are added when it is accepted.
    """

    id: str
    text: str
    hint: str
    context: Context
    by_hand: bool = False
    harmful: bool = False
    ends_line: bool = True
    imports: tuple[str, ...] = ()


def rest_of(offer: Offer, context: Context) -> Offer | None:
    """What is left to offer at a later place; None unless the user has only typed its start.

    The text is empty where the next thing to type is a closer that the editor put in.
    """
    first = offer.context
    typed = context.prefix[len(first.prefix) :]
    closed = context.suffix[: len(context.suffix) - len(first.suffix)]
    if first.prefix + typed != context.prefix or closed + first.suffix != context.suffix:
        return None
    if closed.strip(_CLOSERS) or typed == offer.text or not offer.text.startswith(typed):
        return None
    if offer.harmful or (not typed and (closed or offer.by_hand)):
        return None
    rest = offer.text[len(typed) :]
    return replace(offer, text=cut(context.prefix, context.suffix, rest).text if closed else rest)


def next_place(offer: Offer) -> Context | None:
    """Where the cursor will be after Tab and, if this offer finishes its line, Enter."""
    context = offer.context
    if not offer.ends_line:
        return replace(context, prefix=context.prefix + offer.text)
    after, newline, below = context.suffix.partition("\n")
    prefix = context.prefix + offer.text + after
    place = place_at(prefix, newline + below)
    if not place.in_code or place.before.split()[:1] in (["return"], ["raise"]):
        return None
    levels = indent_width(place.before) // indent_width(place.unit) + opens_block(place.before)
    return replace(context, prefix=f"{prefix}\n{place.unit * levels}", suffix=newline + below)
