"""Ghost text: asking the inference server, and keeping track of what was offered."""

from burnish_lsp.suggest.ghost_text import GhostText
from burnish_lsp.suggest.places import IndexOf
from burnish_lsp.transport.server import BurnishServer


def install(server: BurnishServer, index_of: IndexOf) -> GhostText:
    """Register the handlers. The result must be told of document events."""
    return GhostText(server, index_of)
