"""A file of a project, as the subject of edits. Importing this loads the analyzers."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.content import read_bytes
from burnish.project.references import References
from burnish.project.ruff_style import style_for
from burnish.project.settings import settings_for
from burnish.project.sources import decode
from burnish.quality.edits.subject import EditContext
from burnish.quality.model.options import Options


def context_for(
    file: Path, root: Path, references: References, unsaved: Mapping[Path, str]
) -> EditContext:
    """`root` is the folder of the project's index. Raises BurnishError for bad settings."""
    settings, unused = settings_for(file), partial(references.unused, file)
    name, options = settings.name_of(file), settings.options_for(file)
    return EditContext(name, options, style_for(file), reader_in(root, unsaved), unused)


def reader_in(
    root: Path, unsaved: Mapping[Path, str]
) -> Callable[[str], tuple[str, Options] | None]:
    """Gives the text and options of a project's file. Each is read once."""

    @cache
    def read(name: str) -> tuple[str, Options] | None:
        other = root / name
        with suppress(BurnishError):
            text = unsaved[other] if other in unsaved else decode(read_bytes(other))[0]
            return text, settings_for(other).options_for(other)
        return None

    return read
