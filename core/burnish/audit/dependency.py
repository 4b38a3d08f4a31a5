"""What a lock or requirements file asks for."""

from dataclasses import dataclass, field

from packaging.version import InvalidVersion, Version

NOT_PINNED = "no version is pinned"
NOT_FROM_AN_INDEX = "it comes from a URL, a repository or a folder"


@dataclass(frozen=True)
class Dependency:
    """Lines count from 1. Without a `version` it cannot be checked, and `reason` says why."""

    name: str
    line: int
    version: Version | None = None
    reason: str = NOT_PINNED


@dataclass
class Manifest:
    """One file's dependencies, and by line the files that it includes and its own mistakes."""

    dependencies: list[Dependency] = field(default_factory=list)
    includes: list[tuple[int, str]] = field(default_factory=list)
    errors: list[tuple[int, str]] = field(default_factory=list)


def pinned(name: str, line: int, version: object) -> Dependency:
    """A dependency at the version that a file gives, if that is one."""
    if not isinstance(version, str):
        return Dependency(name, line)
    try:
        return Dependency(name, line, Version(version))
    except InvalidVersion:
        return Dependency(name, line, reason="its version does not follow PEP 440")
