"""Files that belong to an installation of Python, and so are not the user's to change."""

from pathlib import Path

from burnish.project.paths import absolute, is_present

_FOLDERS = frozenset(
    {"site-packages", "dist-packages", "__pypackages__", ".eggs", "typeshed-fallback"}
)


def is_installed(path: Path) -> bool:
    """Whether a file is in an installed package or in the standard library, or links into one."""
    folders = {*absolute(path).parents, *path.resolve().parents}
    return any(folder.name in _FOLDERS or _is_standard_library(folder) for folder in folders)


def _is_standard_library(folder: Path) -> bool:
    """`Lib` in a checkout of CPython is somebody's project."""
    has_modules = is_present(folder / "os.py") and is_present(folder / "encodings")
    has_stubs = is_present(folder / "builtins.pyi") and is_present(folder / "VERSIONS")
    return (has_modules or has_stubs) and not is_present(folder.parent / ".git")
