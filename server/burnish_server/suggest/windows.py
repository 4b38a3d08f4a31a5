"""The windows whose tokens the engine is likely to hold, so that prompts can reuse them.

A place is first answered from a short window, which is quick to read. In the user's pauses a longer
one is read beside it, and takes its place once it is in the KV cache.
"""

from dataclasses import dataclass, replace

from burnish.prompt.build import Prompt, build_prompt
from burnish.prompt.context import Context, Piece
from burnish.prompt.window import with_held_window
from burnish_server.endpoint.model import Endpoint
from burnish_server.inference.engine import SLOTS, Engine

_NEARLY_FULL = 0.92
# A longer window starts with other tokens, so it is read whole. Few steps waste little.
_GROWTH = 3
_WORTH_READING = 1.2

_Owner = tuple[str, str | tuple[Piece, ...]]


@dataclass(frozen=True)
class _Held:
    """`lead` has the most useful of the pieces that the window was made with."""

    owner: _Owner
    prompt: Prompt
    budget: int
    lead: tuple[Piece, ...]


class Windows:
    """The latest prompt of each of a few windows, newest first.

    A held window keeps its pieces, and files of other projects or users may have the same path. So
    it serves only the `document` that it was made for or, if none is named, the same pieces.
    """

    def __init__(self, model: Engine | Endpoint) -> None:
        self._model = model
        self._recent: list[_Held] = []
        self._coming: _Held | None = None

    def prompt_for(self, context: Context, document: str = "", *, hold: bool = True) -> Prompt:
        """The prompt through a window that is held already, if one reaches the cursor."""
        earlier, window = self._window_for(context, document)
        if hold:
            self._hold(window, replacing=earlier)
        return window.prompt

    def read_on(self, context: Context, document: str, limit: int) -> None:
        """Grow the window to `limit` tokens, and renew it before it is full, or for new pieces.

        If this is cancelled, the next call goes on from the tokens that were read.
        """
        if not isinstance(engine := self._model, Engine):
            return
        earlier, window = self._window_for(context, document)
        while budget := self._next_budget(window, context, self._within_length(limit)):
            coming = self._coming and self._coming.budget == budget and self._coming
            is_same = coming and (coming.owner, coming.lead) == (window.owner, context.pieces[:1])
            moved = coming and is_same and self._moved(coming, context)
            self._coming = following = moved or self._fresh(window.owner, context, budget)
            is_longer = len(following.prompt.tokens) >= _WORTH_READING * len(window.prompt.tokens)
            if budget > window.budget and not is_longer:
                following = replace(window, budget=budget)
            else:
                engine.read_ahead(following.prompt.tokens, gently=True)
                engine.release(window.prompt.tokens, keep=following.prompt.tokens)
            self._hold(following, replacing=earlier)
            self._coming = None
            if budget <= window.budget:
                return
            earlier = window = following

    @property
    def _first_budget(self) -> int:
        return self._within_length(self._model.tuning.budget)

    def _within_length(self, budget: int) -> int:
        return min(budget, self._model.length * 3 // 4)

    def _next_budget(self, window: _Held, context: Context, limit: int) -> int | None:
        if window.budget < limit:
            return min(limit, _GROWTH * window.budget)
        is_full = len(window.prompt.tokens) > _NEARLY_FULL * window.budget
        is_stale = window.lead != context.pieces[:1]
        return max(limit, self._first_budget) if is_full or is_stale else None

    def _window_for(self, context: Context, document: str) -> tuple[_Held | None, _Held]:
        """The window that serves the place, as it was held and as it is now."""
        owner = (context.path, document or context.pieces)
        for earlier in (held for held in self._recent if held.owner == owner):
            later = self._moved(earlier, context)
            if later and self._is_quick(later):
                return earlier, later
        return None, self._fresh(owner, context, self._first_budget)

    def _is_quick(self, window: _Held) -> bool:
        """After a jump, or an edit near its top, much of a long window would be read again."""
        model = self._model
        return (
            isinstance(model, Endpoint) or model.unread(window.prompt.tokens) <= self._first_budget
        )

    def _moved(self, earlier: _Held, context: Context) -> _Held | None:
        if later := with_held_window(earlier.prompt.context, context):
            prompt = build_prompt(later, self._model.vocabulary, earlier.budget)
            return replace(earlier, prompt=prompt) if prompt.context is later else None
        return None

    def _fresh(self, owner: _Owner, context: Context, budget: int) -> _Held:
        prompt = build_prompt(context, self._model.vocabulary, budget)
        return _Held(owner, prompt, budget, context.pieces[:1])

    def _hold(self, window: _Held, replacing: _Held | None) -> None:
        self._recent = [window, *(held for held in self._recent if held is not replacing)][:SLOTS]
