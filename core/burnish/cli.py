"""The `burnish` command. It finds subcommands by entry point and imports the one that runs."""

import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from importlib.metadata import EntryPoint, entry_points
from inspect import isfunction
from pathlib import Path

from burnish import __version__
from burnish.errors import BurnishError
from burnish.spelling import did_you_mean

INTERRUPTED = 130


def main() -> None:
    """Run the command line, turning each fault that a user can fix into one message."""
    # Under pythonw, which a scheduled task uses, there are no streams.
    with (
        Path(os.devnull).open("w", encoding="utf-8") as nowhere,
        redirect_stdout(sys.stdout or nowhere),
        redirect_stderr(sys.stderr or nowhere),
    ):
        _run_to_a_status(sys.argv[1:])


def _run_to_a_status(arguments: list[str]) -> None:
    try:
        _dispatch(arguments)
    except BurnishError as error:
        print(f"burnish: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"burnish: {error}. Check that path, its permissions and the disk.", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _dispatch(arguments: list[str]) -> None:
    commands = {point.name: point for point in entry_points(group="burnish.commands")}
    name = arguments[0] if arguments else "--help"
    if name in ("--help", "-h"):
        print(_help(commands))
    elif name == "--version":
        print(f"burnish {__version__}")
    elif name in commands:
        _run(commands[name], arguments[1:])
    else:
        nearest = did_you_mean(name, commands)
        raise BurnishError(f"there is no command '{name}'.{nearest} `burnish --help` lists them.")


def _run(point: EntryPoint, arguments: list[str]) -> None:
    """A command is a Typer app or, where importing Typer would be felt, a plain function."""
    command = point.load()
    if isfunction(command):
        command(arguments)
        return
    from typer.main import get_command

    get_command(command).main(arguments, prog_name=f"burnish {point.name}")


def _help(commands: dict[str, EntryPoint]) -> str:
    from typer.main import get_command

    lines = ["Usage: burnish COMMAND [OPTIONS]", "", "Commands:"]
    for name, point in sorted(commands.items()):
        command = point.load()
        text = command.__doc__ if isfunction(command) else get_command(command).help
        summary = (text or "").strip().partition("\n")[0]
        lines.append(f"  {name:<10}{summary}")
    return "\n".join([*lines, "", "`burnish COMMAND --help` describes a command."])
