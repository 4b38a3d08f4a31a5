"""From source to what the project's index holds of it."""

import logging

from burnish.index.summary import UNREAD, IndexedModule
from burnish.quality.model.options import Thresholds
from burnish.quality.semantic.indexing import indexed_module
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.units import Unit, pieces_of
from burnish.quality.syntax.budget import budget_for
from burnish.quality.syntax.parsing import ParsedModule, check_limits, parse_module
from burnish.quality.syntax.recovery import recover
from burnish.quality.syntax.source import Source, normalize

logger = logging.getLogger(__name__)


def index_text(text: str) -> IndexedModule:
    """Never raises: a file that cannot be read tells the others nothing, and its score says why."""
    try:
        source = Source(normalize(text))
        check_limits(source.text)
        with budget_for(source.text):
            return _indexed(source)
    except Exception:
        logger.debug("Indexing failed", exc_info=True)
        return UNREAD


def _indexed(source: Source) -> IndexedModule:
    try:
        return index_parsed(parse_module(source))
    except SyntaxError:
        recovered = recover(source)
    if recovered is None:
        return UNREAD
    # While a line is being typed, the rest of its file still counts. That line may define anything.
    module = index_parsed(recovered.module)
    return module._replace(assigned=module.assigned | recovered.names, complete=False)


def index_parsed(parsed: ParsedModule) -> IndexedModule:
    lines = parsed.source.lines
    units = [Unit(piece, lines) for piece in pieces_of(parsed.tree, lines)]
    model = SemanticModel(units, Thresholds(), frozenset())
    return indexed_module([model.scope(unit) for unit in units], model.classes)
