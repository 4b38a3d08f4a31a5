"""Which adapter a file gets, as the inference server's status has it."""

from pathlib import Path

from burnish.registry.scope import NO_PROJECT, recent_project_key
from burnish_lsp.suggest.link import Json

# No project has this key, so it stands for all those that have no adapter of their own.
_ANY_OTHER = "*"


def project_for(status: Json, file: Path | None) -> str:
    """A request's `project`. A server is told of no folder but those that it has named itself."""
    if not (projects := status["projects"]):
        return _ANY_OTHER
    key = recent_project_key(str(file)) if file else NO_PROJECT
    return key if key in projects else _ANY_OTHER


def adapter_for(status: Json, file: Path | None) -> str | None:
    """The id of the adapter that a file's suggestions come from."""
    by_project: dict[str, str | None] = status["projects"] or {}
    return by_project.get(project_for(status, file), status["adapter"])
