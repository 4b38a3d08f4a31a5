"""Adding the imports of a suggestion that was accepted."""

import logging

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from burnish.context.missing_import import import_line
from burnish.prompt.context import with_lf
from burnish_lsp.suggest.offer import Offer
from burnish_lsp.transport.server import BurnishServer

log = logging.getLogger(__name__)


async def add_imports(server: BurnishServer, uri: str, offer: Offer) -> None:
    """Nothing is done if the text above the suggestion has changed since."""
    document, prefix = server.documents.get(uri), offer.context.prefix
    if document is None or not with_lf(document.text).startswith(prefix):
        return
    place = types.Position(import_line(prefix), 0)
    lines = "".join(statement + document.line_end for statement in offer.imports)
    edit = types.WorkspaceEdit({uri: [types.TextEdit(types.Range(place, place), lines)]})
    try:
        await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "Import"))
    except JsonRpcException as error:
        log.info("The editor did not add an import: %s", error)
