"""`burnish/score`, for a status bar."""

from burnish_lsp.scores.view import View
from burnish_lsp.transport.server import BurnishServer

SCORE = "burnish/score"


def send_score(server: BurnishServer, view: View) -> None:
    """Tell the client a module's figures."""
    report = view.report
    params = {
        "uri": view.module.uri,
        "version": view.module.version,
        "score": report.score,
        "change": view.change,
        "dimensions": report.dimensions,
        "error": report.error,
        "held": view.held,
        "findings": len(report.findings),
        "settled": view.settled,
    }
    server.protocol.notify(SCORE, params)
