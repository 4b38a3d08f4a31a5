"""The windows whose tokens the engine is likely to hold, so that prompts can reuse them."""

from burnish.prompt.build import Prompt, build_prompt
from burnish.prompt.context import Context, Piece
from burnish.prompt.window import with_held_window
from burnish_server.inference.engine import SLOTS, Engine

_NEARLY_FULL = 0.92

_Owner = tuple[str, str | tuple[Piece, ...]]


class Windows:
    """The latest context of each of a few windows, newest first.

    A held window keeps its pieces, and files of other projects or users may have the same path. So
    it serves only the `document` that it was made for or, if none is named, the same pieces.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._recent: list[tuple[_Owner, Context]] = []

    def prompt_for(self, context: Context, document: str = "", *, hold: bool = True) -> Prompt:
        """The prompt through a window that is held already, if one reaches the cursor."""
        owner = _owner(context, document)
        held = (
            (earlier, with_held_window(earlier, context))
            for its_owner, earlier in self._recent
            if its_owner == owner
        )
        for earlier, later in held:
            if later and (prompt := self._build(later)).context is later:
                if hold:
                    self._hold(owner, later, replacing=earlier)
                return prompt
        prompt = self._build(context)
        if hold:
            self._hold(owner, prompt.context)
        return prompt

    def move_on(self, context: Context, document: str = "") -> None:
        """Read the next window before the present one is full, so that typing never waits."""
        if len(self.prompt_for(context, document, hold=False).tokens) > _NEARLY_FULL * self._budget:
            fresh = self._build(context)
            self._engine.read_ahead(fresh.tokens)
            self._hold(_owner(context, document), fresh.context)

    @property
    def _budget(self) -> int:
        return min(self._engine.tuning.budget, self._engine.length * 3 // 4)

    def _build(self, context: Context) -> Prompt:
        return build_prompt(context, self._engine.vocabulary, self._budget)

    def _hold(self, owner: _Owner, context: Context, replacing: Context | None = None) -> None:
        others = [held for held in self._recent if held[1] is not replacing]
        self._recent = [(owner, context), *others][:SLOTS]


def _owner(context: Context, document: str) -> _Owner:
    return context.path, document or context.pieces
