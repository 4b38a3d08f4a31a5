"""An audit, for a terminal and for other programs."""

import json
from collections.abc import Iterator
from typing import Any

from burnish.audit.check import Audit, Checked
from burnish.reports.terminal import BOLD, DIM, RED, style
from burnish.reports.text_parts import paragraphs
from burnish.wording import counted, printable


def render_text(audit: Audit) -> str:
    """Each vulnerable dependency, then those that were not checked, then the totals."""
    return paragraphs([*map(_vulnerable, audit.vulnerable), _unchecked(audit), _totals(audit)])


def render_json(audit: Audit) -> str:
    """One line of ASCII."""
    document = {
        "advisories": audit.edition.records,
        "newest": audit.edition.newest,
        "files": [path.as_posix() for path in audit.files],
        "checked": len(audit.checked),
        "vulnerable": list(map(_fields, audit.vulnerable)),
        "unchecked": [
            {"path": path.as_posix(), "line": it.line, "name": it.name, "reason": it.reason}
            for path, it in audit.unchecked
        ],
        "errors": [
            {"path": path.as_posix(), "line": line, "message": message}
            for path, line, message in audit.errors
        ],
    }
    return json.dumps(document, default=str) + "\n"


def _fields(checked: Checked) -> dict[str, Any]:
    dependency = checked.dependency
    return {
        "path": checked.path.as_posix(),
        "line": dependency.line,
        "name": dependency.name,
        "version": dependency.version,
        "upgrade": checked.upgrade,
        "vulnerabilities": [vars(it) | {"url": it.url} for it in checked.vulnerabilities],
    }


def _vulnerable(checked: Checked) -> Iterator[str]:
    dependency = checked.dependency
    where = style(printable(f"{checked.path.as_posix()}:{dependency.line}"), DIM)
    advice = f"  upgrade to {checked.upgrade}" if checked.upgrade else ""
    yield f"{style(printable(f'{dependency.name} {dependency.version}'), BOLD)}  {where}{advice}"
    for found in checked.vulnerabilities:
        severity = f", {printable(found.severity)}" if found.severity else ""
        yield f"  {style(printable(found.names), RED)}{severity}. {found.remedy}"
        if found.summary:
            yield f"    {printable(found.summary)}"


def _unchecked(audit: Audit) -> Iterator[str]:
    groups: dict[tuple[str, str], list[str]] = {}
    for path, dependency in audit.unchecked:
        groups.setdefault((path.as_posix(), dependency.reason), []).append(dependency.name)
    for (file, reason), names in groups.items():
        yield printable(f"Not checked in {file}, as {reason}: {', '.join(names)}")


def _totals(audit: Audit) -> Iterator[str]:
    if not (audit.checked or audit.unchecked or audit.errors):
        yield f"Nothing to check: {counted(len(audit.files), 'file')} with no dependency."
    if not audit.checked:
        return
    pins = f"{counted(len(audit.checked), 'pinned version')} in {counted(len(audit.files), 'file')}"
    count = len(audit.vulnerable)
    verdict = f"{count or 'None'} of {pins} {'have' if count > 1 else 'has'} a known vulnerability."
    edition = audit.edition
    yield verdict
    yield f"Checked against {counted(edition.records, 'OSV record')}, up to {edition.newest}."
