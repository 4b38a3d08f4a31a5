"""Where Burnish departs from pygls's handling of messages."""

import json
import logging
from enum import Enum, EnumType
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInternalError,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import LanguageServerProtocol, default_converter

from burnish.reading import MEGABYTE
from burnish_lsp.transport.framing import MAX_MESSAGE

log = logging.getLogger(__name__)

# pygls's own buffers split lines at form feeds and U+2028, and its exit skips cleaning up.
_REPLACED = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
    types.EXIT,
)


class Protocol(LanguageServerProtocol):
    """Leaves documents to `burnish_lsp.transport.documents`, and answers every request."""

    def _register_builtin_features(self) -> None:
        super()._register_builtin_features()  # type: ignore[no-untyped-call]  # pygls has no type
        for method in _REPLACED:
            del self.fm.builtin_features[method]

    def notify_as_is(self, method: str, params: dict[str, Any]) -> None:
        """Send a notification whose parameters are plain JSON already."""
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})

    def diagnostic(self, item: dict[str, Any]) -> types.Diagnostic:
        """A diagnostic in plain JSON as the protocol's object."""
        return self._converter.structure(item, types.Diagnostic)

    def receive(self, body: bytes | None) -> None:
        """Handle one message; None is one that was too large. No request is left waiting."""
        if body is None:
            limit = f"the message is over the limit of {MAX_MESSAGE // MEGABYTE} MB"
            self._refuse(None, JsonRpcInvalidRequest(limit))
            return
        try:
            data = json.loads(body)
        except (ValueError, RecursionError) as error:
            self._refuse(None, JsonRpcParseError(f"the message is not JSON: {error}"))
            return
        if not _is_message(data):
            known = data.get("id") if isinstance(data, dict) and "method" in data else None
            self._refuse(known, JsonRpcInvalidRequest("this is not a JSON-RPC 2.0 message"))
            return
        try:
            self._check_turn(data.get("method"))
            # Only the message itself is structured: pygls would try each object inside it.
            self.handle_message(self.structure_message(data))
        except Exception as error:
            self._failed(data, error)

    def _check_turn(self, method: str | None) -> None:
        """pygls would serve a message before `initialize`, and ignore one after `shutdown`."""
        if method in (None, types.EXIT):
            return
        if self._shutdown:
            raise JsonRpcInvalidRequest("the server has been shut down")
        is_initialized = self._workspace is not None
        if method == types.INITIALIZE and is_initialized:
            raise JsonRpcInvalidRequest("the server has been initialized already")
        if method != types.INITIALIZE and not is_initialized:
            raise JsonRpcServerNotInitialized("send `initialize` first")

    def _failed(self, data: dict[str, Any], error: Exception) -> None:
        if "id" not in data or "method" not in data:
            log.error("Ignored %s: %r", data.get("method", "a response"), error)
        elif isinstance(error, JsonRpcException):
            self._refuse(data["id"], error)
        else:
            self._refuse(data["id"], JsonRpcInternalError(repr(error)))

    def _refuse(self, request: object, error: JsonRpcException) -> None:
        log.error("Refused a message: %s", error.message)
        answer = {"code": error.code, "message": error.message}
        known = request if type(request) in (int, str) else None
        self._send_data({"jsonrpc": self.VERSION, "id": known, "error": answer})

    def _execute_handler(self, msg_id: str | int, *args: Any, **kwargs: Any) -> None:
        """Run a handler. pygls would keep the future of each notification and command for ever."""
        super()._execute_handler(msg_id, *args, **kwargs)
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))


def _is_message(data: Any) -> bool:
    if not isinstance(data, dict) or data.get("jsonrpc") != Protocol.VERSION:
        return False
    if "method" not in data:
        return "id" in data
    return isinstance(data["method"], str) and type(data.get("id", 0)) in (int, str)


def tolerant_converter() -> Converter:
    """Keeps an enumeration's unknown value, as LSP asks: a newer client will send some."""
    converter: Converter = default_converter()  # type: ignore[no-untyped-call]  # pygls has no type
    for kind in vars(types).values():
        if isinstance(kind, EnumType):
            converter.register_structure_hook(kind, _member_or_value)
    return converter


def _member_or_value(value: object, kind: type[Enum]) -> object:
    try:
        return kind(value)
    except ValueError:
        if type(value) in (int, str):
            return value
        raise
