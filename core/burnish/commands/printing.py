"""Times and users' text as the commands print them."""

import json
import sys
import time
from typing import Annotated

import typer

from burnish.wording import printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def say(*lines: str) -> None:
    """Print lines, with control characters spelled out so that no text can drive the terminal."""
    for line in lines:
        encoding = sys.stdout.encoding
        print(printable(line).encode(encoding, "backslashreplace").decode(encoding))


def say_json(value: object) -> None:
    """Print a value as JSON."""
    print(json.dumps(value, indent=2, default=str))


def local_time(seconds: float) -> str:
    """A moment, to the minute."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
