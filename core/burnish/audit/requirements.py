"""Reads pip's requirements files."""

import re
from collections.abc import Iterator
from contextlib import suppress

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from burnish.audit.dependency import NOT_FROM_AN_INDEX, Dependency, Manifest, pinned

_COMMENT = re.compile(r"(?:^|\s)#.*")
_INCLUDE = re.compile(r"(?:-[rc]|--(?:requirement|constraint)[=\s])\s*(.+)")
_EDITABLE = re.compile(r"(?:-e|--editable[=\s])\s*(.+)")
_OPTIONS = re.compile(r"\s--?[A-Za-z].*")
_PIP_OPTION = re.compile(
    r"-[if]|--(?:index-url|pypi-url|extra-index-url|no-index|find-links|no-binary|only-binary"
    r"|prefer-binary|(?:no-)?require-hashes|pre|all-releases|only-final|trusted-host|use-feature"
    r"|hash|(?:no-)?(?:allow|use)-[\w-]+|process-dependency-links|always-unzip)(?:[=\s]|$)"
)
_URL = re.compile(r"[\w+]+://|file:")
_PATH = re.compile(r"[.~$]|[A-Za-z]:|[^@;\s]*[/\\]|\S+\.(?:whl|zip|tar\.gz)\b")
_VARIABLE = re.compile(r"\$\{?\w+\}?")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")


def read_requirements(text: str) -> Manifest:
    """A marker is not evaluated: a pin for another platform is installed on that one."""
    manifest = Manifest()
    for number, line in _logical_lines(text):
        if include := _INCLUDE.fullmatch(line):
            _add_include(manifest, number, include[1].strip("\"'"))
        elif editable := _EDITABLE.fullmatch(line):
            manifest.dependencies += _located(editable[1], number)
        elif not line.startswith("-"):
            _add_requirement(manifest, number, _OPTIONS.sub("", line))
        elif not _PIP_OPTION.match(line):
            manifest.errors.append((number, "this is no option of pip's. Check its spelling."))
    return manifest


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and joined at backslashes. Each has the number of its first line."""
    held: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        code = _COMMENT.sub("", line).rstrip()
        held.append(code.removesuffix("\\"))
        if not code.endswith("\\"):
            if joined := "".join(held).strip():
                yield number - len(held) + 1, joined
            held = []


def _add_include(manifest: Manifest, number: int, target: str) -> None:
    if _URL.match(target):
        manifest.errors.append((number, "this includes a URL. Download that file and name it."))
    else:
        manifest.includes.append((number, target.replace("\\", "/")))


def _add_requirement(manifest: Manifest, number: int, line: str) -> None:
    if variable := _VARIABLE.match(line):
        unknown = Dependency(variable[0], number, reason="it is set by an environment variable")
        manifest.dependencies += _located(line, number) or [unknown]
        return
    if _URL.match(line) or _PATH.match(line):
        manifest.dependencies += _located(line, number)
        return
    try:
        requirement = Requirement(line)
    except InvalidRequirement:
        # The line is not quoted, as it may hold a password.
        manifest.errors.append((number, "this is no requirement. Write one as `name==1.2.3`."))
        return
    if requirement.url:
        manifest.dependencies += _located(requirement.url, number, requirement.name)
        return
    exact = (it.version for it in requirement.specifier if it.operator in ("==", "==="))
    version = next((it for it in exact if not it.endswith("*")), None)
    manifest.dependencies.append(pinned(requirement.name, number, version))


def _located(location: str, number: int, name: str = "") -> list[Dependency]:
    """A wheel's name holds its version. A folder of the project's own is no dependency."""
    last = re.split(r"[/\\]", re.split(r"[#?;]", location)[0].strip().rstrip("/"))[-1]
    with suppress(InvalidWheelFilename):
        package, version, *_ = parse_wheel_filename(last)
        return [Dependency(package, number, version)]
    if egg := _EGG.search(location):
        name = name or egg[1]
    if name or _URL.match(location) or last.endswith((".zip", ".tar.gz")):
        name = name or last.partition("@")[0].partition(":")[0].removesuffix(".git")
        return [Dependency(name, number, reason=NOT_FROM_AN_INDEX)]
    return []
