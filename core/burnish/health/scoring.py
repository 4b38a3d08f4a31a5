"""The parts that scoring needs."""

from importlib.metadata import version
from pathlib import Path

from burnish.health.part import Part

_ANALYZERS = ("ruff", "ty", "radon", "bandit")
_WEAK_CODE = "def load(text):\n    return eval(text)\n"
REINSTALL = "Install Burnish again, with `pip install --force-reinstall` and its wheel or folder."


def analyzers() -> Part:
    """Score a snippet with a known weakness, through every analyzer."""
    from burnish.quality import score

    versions = ", ".join(f"{name} {version(name)}" for name in _ANALYZERS)
    report = score(_WEAK_CODE)
    if report.error or not report.findings:
        return Part("failed", report.error or "a known weakness went unreported", REINSTALL)
    return Part("ok", versions)


def settings() -> Part:
    """Read the settings of the project that the working folder is in."""
    from burnish.project.settings import settings_for
    from burnish.project.unmatched import unmatched

    found = settings_for(Path.cwd())
    if found.exclude.lines and (idle := unmatched({found.folder: found.exclude})):
        detail = f"in {found.file}, `exclude` has {', '.join(idle)}, which matches no file"
        return Part("warning", detail, "Write it as in .gitignore, or remove it.")
    return Part("ok", str(found.file or f"the defaults; {found.root} has no settings"))
