"""Dependencies against advisories."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from packaging.version import Version

from burnish.audit.advisory import Advisory, first_fixed
from burnish.audit.database import UPDATE, Edition, look_up
from burnish.audit.dependency import Dependency, Manifest

_DAYS_UNTIL_OLD = 7


@dataclass(frozen=True)
class Vulnerability:
    """One flaw, however many databases have a record of it. `fixed` is None while it has no fix."""

    id: str
    aliases: list[str]
    summary: str
    severity: str | None
    fixed: Version | None

    @property
    def url(self) -> str:
        """Its page at OSV."""
        return f"https://osv.dev/vulnerability/{self.id}"

    @property
    def names(self) -> str:
        """Its id, and the CVE numbers that people know it by."""
        numbers = ", ".join(it for it in self.aliases if it.startswith("CVE-"))
        return f"{self.id} ({numbers})" if numbers else self.id

    @property
    def remedy(self) -> str:
        """A sentence."""
        return f"Fixed in {self.fixed}." if self.fixed else "No fixed version is known."


@dataclass(frozen=True)
class Checked:
    """`upgrade` is the first version that has all the fixes that exist."""

    path: Path
    dependency: Dependency
    vulnerabilities: list[Vulnerability]
    upgrade: Version | None


@dataclass(frozen=True)
class Audit:
    """`unchecked` have no version to look up. `errors` are by file and line."""

    edition: Edition
    files: list[Path]
    checked: list[Checked]
    unchecked: list[tuple[Path, Dependency]]
    errors: list[tuple[Path, int, str]]

    @property
    def vulnerable(self) -> list[Checked]:
        """The dependencies that an advisory applies to."""
        return [it for it in self.checked if it.vulnerabilities]

    @property
    def age_warning(self) -> str | None:
        """A sentence, if the advisories are old enough to mislead."""
        days = (datetime.now(UTC).date() - self.edition.newest).days
        is_old = days > _DAYS_UNTIL_OLD
        return f"the newest advisory here is {days:,} days old. {UPDATE}" if is_old else None


def audit(manifests: Mapping[Path, Manifest], ignored: Iterable[str] = ()) -> Audit:
    """`ignored` are advisories, by any of their ids. Raises BurnishError if there is no data."""
    listed = [(path, it) for path, manifest in manifests.items() for it in manifest.dependencies]
    edition, advisories = look_up(it.name for _, it in listed if it.version)
    unwanted = {name.strip().upper() for names in ignored for name in names.split(",")}
    checked = []
    for path, dependency in listed:
        if version := dependency.version:
            groups = _applying(advisories[dependency.name], version, unwanted)
            checked.append(_checked(path, dependency, version, groups))
    errors = [(path, *error) for path, it in manifests.items() for error in sorted(it.errors)]
    unchecked = [(path, it) for path, it in listed if not it.version]
    return Audit(edition, list(manifests), checked, unchecked, errors)


def _applying(
    advisories: list[Advisory], version: Version, unwanted: set[str]
) -> list[list[Advisory]]:
    groups = _by_flaw(it for it in advisories if it.affects(version))
    return [it for it in groups if unwanted.isdisjoint(map(str.upper, _ids(it)))]


def _checked(
    path: Path, dependency: Dependency, version: Version, groups: Sequence[list[Advisory]]
) -> Checked:
    found = [_vulnerability(group, version) for group in groups]
    fixable = (it for group in groups for it in _with_a_fix(group, version))
    return Checked(path, dependency, found, first_fixed(fixable, version))


def _with_a_fix(group: list[Advisory], version: Version) -> list[Advisory]:
    """One database may know of a fix that another has yet to record."""
    return [advisory for advisory in group if first_fixed([advisory], version)]


def _vulnerability(group: list[Advisory], version: Version) -> Vulnerability:
    first = min(group, key=lambda advisory: advisory.id)
    return Vulnerability(
        id=first.id,
        aliases=sorted(_ids(group) - {first.id}),
        summary=first.summary,
        severity=next((it.severity for it in group if it.severity), None),
        fixed=first_fixed(_with_a_fix(group, version), version),
    )


def _ids(group: Iterable[Advisory]) -> set[str]:
    return {name for advisory in group for name in (advisory.id, *advisory.aliases)}


def _by_flaw(advisories: Iterable[Advisory]) -> list[list[Advisory]]:
    """Records that share an id or an alias are of the same flaw."""
    groups: list[list[Advisory]] = []
    for advisory in advisories:
        same = [group for group in groups if _ids(group) & _ids([advisory])]
        groups = [group for group in groups if not _ids(group) & _ids([advisory])]
        groups.append([*(it for group in same for it in group), advisory])
    return groups
