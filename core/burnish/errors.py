"""The error that users see in place of a traceback."""


class BurnishError(Exception):
    """A fault that the user can fix. The message names the cause and the next step."""

    def __init__(self, message: str, *, exit_status: int = 2) -> None:
        super().__init__(message)
        self.exit_status = exit_status
