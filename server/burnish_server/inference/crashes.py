"""What the end of the engine's process means, and what the user can do about it."""

import signal

from burnish.errors import BurnishError
from burnish.extras import engine_install_line

_ILLEGAL = "an instruction that this CPU refuses"
_BAD_ADDRESS = "a bad memory access"
_MEANINGS = {
    "SIGILL": _ILLEGAL,
    "SIGSEGV": _BAD_ADDRESS,
    "SIGBUS": "a part of the model's file could not be read",
    "SIGFPE": "an arithmetic error",
    "SIGABRT": "one of its own checks failed",
    "SIGKILL": "most likely for lack of memory",
    # Windows ends a process with one of these statuses.
    "0xC000001D": _ILLEGAL,
    "0xC0000005": _BAD_ADDRESS,
    "0xC0000409": "one of its own checks failed",
}
_MIN_WINDOWS_FAULT = 0xC0000000
_MAX_QUOTED = 200


class Crash(Exception):
    """The engine's process ended with `status`, or hung if that is None."""

    def __init__(self, status: int | None, output: str) -> None:
        self.name = _name(status)
        cause = "hung" if status is None else f"crashed with {self.name}"
        if meaning := _MEANINGS.get(self.name):
            cause += f" ({meaning})"
        if last_line := output.strip().rpartition("\n")[2][-_MAX_QUOTED:]:
            cause += f": {last_line.rstrip('.')}"
        super().__init__(f"the engine, llama.cpp, {cause}")

    @property
    def was_killed(self) -> bool:
        """Whether it was ended from outside, which no setting of the engine prevents."""
        return self.name in ("SIGKILL", "SIGTERM")


class EngineError(BurnishError):
    """A crash that no safer setting cured."""

    def __init__(self, crash: Crash) -> None:
        super().__init__(f"{crash}. {_next_step(crash)}")


def _name(status: int | None) -> str:
    if status is None:
        return ""
    if -status in tuple(signal.Signals):
        return signal.Signals(-status).name
    return f"0x{status:08X}" if status >= _MIN_WINDOWS_FAULT else f"exit status {status}"


def _next_step(crash: Crash) -> str:
    if crash.was_killed:
        return "Free some memory, or choose a smaller model with `burnish models use`."
    again = f"Install or Repair in VS Code, or `{engine_install_line()}`"
    if _MEANINGS.get(crash.name) == _ILLEGAL:
        return f"It was built for another CPU, so install it again: {again}."
    return (
        "Run `burnish models pull` to replace a damaged model, and if that does not help, "
        f"install the engine again: {again}."
    )
