"""The routes, behind the access check."""

import logging

from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from burnish_server.service import editor_routes as editor
from burnish_server.service import infill_route as infill
from burnish_server.service import openai_routes as openai
from burnish_server.service.access import Access
from burnish_server.service.exchange import FORESEEN, host_of, refusal_for
from burnish_server.service.host import ModelHost
from burnish_server.service.presence import Presence
from burnish_server.service.refusal import Refusal

_log = logging.getLogger(__name__)


async def health(request: Request) -> Response:
    """200 once there is a model to answer with, and it has its adapter."""
    status = host_of(request).board.status
    if status.model and status.state != "failed":
        return JSONResponse({"status": "ok"})
    return JSONResponse({"status": status.state}, 503)


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        error = Refusal(
            error.status_code, f"there is no route {request.method} {request.url.path}."
        )
    refusal = refusal_for(error)
    if refusal.status == 500:
        _log.error("%s: %s", request.url.path, refusal)
    return refusal.response()


def routes() -> list[Route]:
    """Each path, with its method and its handler."""
    return [
        Route("/health", health),
        Route("/v1/models", openai.models),
        Route("/v1/completions", openai.completions, methods=["POST"]),
        Route("/infill", infill.infill, methods=["POST"]),
        Route("/burnish/status", editor.status),
        Route("/burnish/events", editor.events),
        Route("/burnish/suggest", editor.suggest, methods=["POST"]),
        Route("/burnish/prepare", editor.prepare, methods=["POST"]),
        Route("/burnish/rewrite", editor.rewrite, methods=["POST"]),
        Route("/burnish/model", editor.change_model, methods=["POST"]),
    ]


def make_app(host: ModelHost, access: Access, presence: Presence) -> ASGIApp:
    """The whole HTTP interface."""
    handlers = dict.fromkeys((HTTPException, *FORESEEN, Exception), _refuse)
    routed = Starlette(routes=routes(), exception_handlers=handlers)
    routed.state.host, routed.state.access, routed.state.presence = host, access, presence

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            access.check(scope["path"], Headers(scope=scope))
        except Refusal as refusal:
            await refusal.response()(scope, receive, send)
            return
        if scope["path"] == "/health":
            await routed(scope, receive, send)
            return
        with presence.client():
            await routed(scope, receive, send)

    return app
