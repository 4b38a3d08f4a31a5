"""What goes into the sandbox, and what comes out."""

from dataclasses import dataclass

from burnish.errors import BurnishError


@dataclass(frozen=True)
class Program:
    """Code, which runs as the module `solution`, and tests that start with all of its names.

    Tests are statements that raise on failure. Any `test*` functions and `unittest.TestCase`
    classes that they define are run too.
    """

    code: str
    tests: str


@dataclass(frozen=True)
class ProgramResult:
    """`passed` is None when the harness failed, which says nothing about the program."""

    passed: bool | None
    detail: str = ""


@dataclass(frozen=True)
class Limits:
    """What one program may use. Processor time and memory count for each of its processes.

    One that runs out of time is not judged if less than `least_share` of a core is to be had.
    """

    cpu_seconds: int = 1
    wall_seconds: float = 5.0
    memory_mb: int = 512
    processes: int = 32
    output_kb: int = 64
    scratch_mb: int = 32
    least_share: float = 0.1


class SandboxUnavailable(BurnishError):
    """No sandbox works on this machine, so generated code must not be run."""
