"""The index of each project that has an open module."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from burnish.index.project import IndexView
from burnish.project.live_index import LiveIndex
from burnish.project.roots import Project, project_of


@dataclass(frozen=True)
class Workspace:
    """The open files' texts at one moment. `changes` counts the changes on disk."""

    roots: list[Path]
    buffers: Mapping[Path, str]
    changes: int


class Indexes:
    """Only the thread of the settled passes gives it a workspace, as that can take long."""

    def __init__(self) -> None:
        self._live: dict[Project, LiveIndex] = {}
        self._homes: dict[Path, LiveIndex] = {}

    @property
    def projects(self) -> list[Project]:
        return list(self._live)

    def root_of(self, file: Path | None) -> Path | None:
        """The folder that the paths in a file's flows count from."""
        live = self._homes.get(file) if file else None
        return live.project.root if live else None

    def at_hand(self, file: Path | None) -> IndexView | None:
        """A file's view of the index as it last was. None before its first settled pass."""
        live = self._homes.get(file) if file else None
        return IndexView(live.index, live.project.name_of(file)) if live and file else None

    def up_to_date(self, file: Path | None, workspace: Workspace) -> IndexView | None:
        """A file's view of the index, as the workspace now is."""
        if file is None:
            return None
        project = project_of(file.parent, workspace.roots)
        live = self._homes[file] = self._live.setdefault(project, LiveIndex(project))
        live.update(workspace.buffers, workspace.changes)
        return self.at_hand(file)

    def keep_only(self, files: set[Path]) -> None:
        """Forget the projects that have none of these files."""
        self._homes = {file: live for file, live in self._homes.items() if file in files}
        self._live = {live.project: live for live in self._homes.values()}
