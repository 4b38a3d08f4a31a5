"""The features that show scores, as one listener to the editor."""

from collections.abc import Callable
from functools import partial

from burnish_lsp.features.actions import Actions, OtherActions
from burnish_lsp.features.checked_edits import CheckedEdits
from burnish_lsp.features.diagnostics import Diagnostics
from burnish_lsp.features.hover import Hover
from burnish_lsp.features.lenses import Lenses
from burnish_lsp.features.rewrites import Rewrites
from burnish_lsp.features.rule_switch import RuleSwitch
from burnish_lsp.features.score_notice import send_score
from burnish_lsp.outcomes.edits import EditOutcomes
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.suggest.ghost_text import GhostText
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer


class Scoring:
    """Opening and editing reach `scores.touch` once a module, not once a cell, so not here."""

    def __init__(self, server: BurnishServer, outcomes: EditOutcomes) -> None:
        self.scores = Scoreboard(server)
        self.edits = CheckedEdits(server, self.scores, outcomes)
        self._server = server
        self._on_close: list[Callable[[str], None]] = []

    def register(self, ghost: GhostText, other_actions: OtherActions) -> None:
        """Offer the features, now that the client has said what it can do."""
        server, scores = self._server, self.scores
        self._on_close = [Diagnostics(server, scores).closed, Lenses(server, scores).closed]
        for feature in (Hover, RuleSwitch):
            feature(server, scores)
        rewrites = Rewrites(server, scores, self.edits, ghost)
        Actions(server, scores, self.edits, rewrites, other_actions)
        scores.subscribers.append(partial(send_score, server))

    def opened(self, _document: Document) -> None:
        """Nothing to do."""

    def changed(self, _before: str, _document: Document) -> None:
        """Nothing to do."""

    def saved(self, document: Document) -> None:
        """Look again at the configuration and the last commit."""
        self.scores.surroundings.doubt()
        self.scores.touch(document.owner)

    def closed(self, uri: str) -> None:
        """Clear what was shown."""
        self.edits.forget()
        for forget in self._on_close:
            forget(uri)

    def configured(self) -> None:
        """Apply new settings to every open module."""
        self.scores.touch_all()

    def shutdown(self) -> None:
        """Stop all work."""
        self.edits.close()
        self.scores.close()
