"""A request that is turned away, in the form that OpenAI's clients read."""

from starlette.responses import JSONResponse


class Refusal(Exception):
    """`field` names the part of the request that is at fault."""

    def __init__(self, status: int, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.status = status
        self.field = field

    def body(self) -> dict[str, object]:
        """The JSON that tells the client."""
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        message = str(self).encode(errors="replace").decode()
        return {
            "error": {"message": message, "type": kind, "param": self.field, "code": self.status}
        }

    def response(self) -> JSONResponse:
        """The whole answer."""
        headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
        return JSONResponse(self.body(), self.status, headers.get(self.status))
