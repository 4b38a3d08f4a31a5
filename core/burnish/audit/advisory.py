"""An advisory in OSV's schema, and the versions that it applies to."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

_LONGEST_SUMMARY = 140
# At one version, a range ends before the next begins, but holds its `last_affected`.
_EVENTS = ("fixed", "introduced", "last_affected")


@dataclass(frozen=True)
class Advisory:
    """What one record says of one package. A range is a list of events, each with its version."""

    id: str
    aliases: list[str]
    summary: str
    severity: str | None
    versions: list[str]
    ranges: list[list[list[str]]]

    def affects(self, version: Version) -> bool:
        """A local version, such as `2.1.0+cpu`, is its public one."""
        version = Version(version.public)
        in_a_range = any(_holds(events, version) for events in self.ranges)
        return in_a_range or version in map(_version, self.versions)

    def fixes(self) -> set[Version]:
        """The versions at which a range ends with a fix."""
        events = (event for events in self.ranges for event in events)
        return {it for kind, text in events if kind == "fixed" and (it := _version(text))}


def first_fixed(advisories: Iterable[Advisory], version: Version) -> Version | None:
    """The earliest later version that has a fix, and that none of the advisories applies to."""
    advisories = list(advisories)
    later = sorted({fix for it in advisories for fix in it.fixes() if fix > version})
    return next((fix for fix in later if not any(it.affects(fix) for it in advisories)), None)


def advisories_in(record: dict[str, Any]) -> Iterator[tuple[str, Advisory]]:
    """Each PyPI package that a record names, by its normalized name. None if it is withdrawn."""
    severity = (record.get("database_specific") or {}).get("severity")
    for name, entries in _by_package(record).items():
        advisory = Advisory(
            id=str(record["id"]),
            aliases=list(map(str, record.get("aliases") or [])),
            summary=_summary(record),
            severity=severity.lower() if isinstance(severity, str) else None,
            versions=[str(it) for entry in entries for it in entry.get("versions") or []],
            ranges=[events for entry in entries for events in _ranges(entry)],
        )
        yield name, advisory


def _by_package(record: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    entries: dict[str, list[dict[str, Any]]] = {}
    for entry in [] if record.get("withdrawn") else record.get("affected") or []:
        if (package := entry.get("package") or {}).get("ecosystem") == "PyPI":
            entries.setdefault(canonicalize_name(package["name"]), []).append(entry)
    return entries


def _summary(record: dict[str, Any]) -> str:
    text = " ".join(str(record.get("summary") or record.get("details") or "").split())
    is_long = len(text) > _LONGEST_SUMMARY
    return f"{text[:_LONGEST_SUMMARY].rpartition(' ')[0]}..." if is_long else text


def _ranges(entry: dict[str, Any]) -> Iterator[list[list[str]]]:
    for each in entry.get("ranges") or []:
        if each.get("type") != "GIT":
            events = each.get("events") or []
            yield [[kind, str(it[kind])] for it in events for kind in _EVENTS if kind in it]


def _holds(events: list[list[str]], version: Version) -> bool:
    """A range with a bound that is no version says nothing; the record's own list then decides."""
    bounds = [(_version("0.dev0" if text == "0" else text), kind) for kind, text in events]
    known = [(bound, _EVENTS.index(kind), kind) for bound, kind in bounds if bound]
    passed = [
        kind
        for bound, _, kind in sorted(known)
        if bound < version or (bound == version and kind != "last_affected")
    ]
    return len(known) == len(bounds) and passed[-1:] == ["introduced"]


def _version(text: str) -> Version | None:
    with suppress(InvalidVersion):
        return Version(text)
    return None
