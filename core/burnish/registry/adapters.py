"""The adapters that training has made, and which of them each base model is served with.

`active.json` holds each base model's history of choices and is replaced whole. So a kill leaves
the old or the new.
"""

import builtins
import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from burnish.errors import BurnishError
from burnish.registry.activations import (
    Activation,
    append_changes,
    choice_in,
    in_force,
    projects_with,
    read_changes,
    standing,
)
from burnish.registry.adapter_folder import (
    GGUF,
    Adapter,
    Kind,
    is_own_id,
    new_id,
    read_adapter,
    shipped_adapters,
    shipped_for,
    write_adapter,
)
from burnish.registry.model_choice import current_model
from burnish.registry.scope import projects_in_words
from burnish.registry.shipped import shipped_folders
from burnish.system.home import home_folder, set_aside


class Registry:
    """The `adapters` folder in the home folder. Any number of processes may use it."""

    def __init__(self) -> None:
        self.folder = home_folder("adapters")
        self.history_file = self.folder / "active.json"

    def add(
        self,
        draft_folder: Path,
        *,
        id_: str | None = None,
        base: str,
        kind: Kind,
        parent: str | None = None,
        threshold: float | None = None,
        gate: dict[str, Any] | None = None,
        trained_on: Iterable[str] = (),
        commits: Iterable[str] = (),
    ) -> Adapter:
        """Copy in the files of a finished adapter. It is not made active."""
        if not (draft_folder / GGUF).is_file():
            raise BurnishError(f"{draft_folder} has no {GGUF}. Export the adapter first.")
        id_ = id_ or new_id(kind)
        if not is_own_id(id_):
            raise BurnishError(f"{id_!r} cannot be an adapter's id. Leave it out to get a new one.")
        records, folder = tuple(trained_on), self.folder / id_
        adapter = Adapter(
            id_, base, kind, time.time(), parent, threshold, gate, records, folder, tuple(commits)
        )
        with self._lock():
            write_adapter(adapter, draft_folder)
        return adapter

    def list(self) -> builtins.list[Adapter]:
        """Every whole adapter, oldest first, after the shipped ones of models that may be used."""
        own = sorted(filter(None, map(read_adapter, self._folders())), key=lambda a: a.created)
        in_use = current_model()
        bases = {in_use, *(adapter.base for adapter in own)}
        return [it for it in shipped_adapters() if in_use is None or it.base in bases] + own

    def damaged(self) -> builtins.list[Path]:
        """The folders that do not hold a whole adapter."""
        return [folder for folder in self._folders() if read_adapter(folder) is None]

    def get(self, id_: str) -> Adapter:
        """The adapter with this id."""
        if adapter := self.find(id_):
            return adapter
        raise BurnishError(f"there is no adapter {id_!r}. `burnish adapters list` shows them.")

    def find(self, id_: str | None) -> Adapter | None:
        """The adapter with this id, if there is one and it is whole."""
        folders = [*shipped_folders(), *self._folders()]
        return next((read_adapter(folder) for folder in folders if folder.name == id_), None)

    def chosen(self, base: str) -> str | None:
        """The id of the adapter that was last chosen for this model, anywhere, whole or not."""
        return self.choices(base)[-1].adapter

    def active(self, base: str) -> Adapter | None:
        """The adapter that was last chosen for this model. None if it was deleted by hand."""
        return self.find(self.chosen(base))

    def served(self, base: str) -> dict[str | None, str | None]:
        """The id for each project that has its own, and under None that for everywhere else.

        An earlier choice of an adapter that is gone is passed over, as by a rollback.
        """
        *earlier, last = self.choices(base)
        known = self._known()
        return in_force([*(it for it in earlier if it.adapter in known), last])

    def active_in(self, base: str, project: str) -> Adapter | None:
        """The adapter that this model is served with in a project, named by `project_key`."""
        return self.find(choice_in(project, self.served(base)))

    def places(self, adapters: Sequence[Adapter]) -> dict[str, builtins.list[str] | None]:
        """The projects in which each is served, by id. None is wherever no other one is."""
        served = {base: self.served(base) for base in {adapter.base for adapter in adapters}}
        return {it.id: projects_with(it.id, served[it.base]) for it in adapters}

    def activate(self, base: str, id_: str | None, projects: Sequence[str] | None = None) -> None:
        """Serve the model with this adapter, or bare, in some projects or else everywhere.

        A damaged history is begun anew.
        """
        if id_ is not None and (made_for := self.get(id_).base) != base:
            raise BurnishError(
                f"adapter {id_} fits {made_for}, not {base}. "
                "`burnish adapters list` shows each adapter's model."
            )
        with self._lock():
            scope = None if projects is None else tuple(sorted(set(projects)))
            change = Activation(time.time(), base, id_, rollback=False, projects=scope)
            try:
                stack = self.choices(base)
                is_served = in_force(stack) == in_force([*stack, change])
            except BurnishError:
                set_aside(self.history_file)
                is_served = False
            if not is_served:
                append_changes(self.history_file, [change])

    def after_rollback(self, base: str) -> dict[str | None, str | None]:
        """What `served` would be after a rollback. Empty if there is nothing to go back to."""
        known = self._known()
        return in_force(it for it in self.choices(base)[:-1] if it.adapter in known)

    def rollback(self, base: str, leaving: str | None = None) -> Adapter | None:
        """Go back to the choice before the present one, skipping adapters that are gone.

        With `leaving`, an id or "none", only if that is the present choice.
        """
        with self._lock():
            if leaving not in (None, present := self.chosen(base) or "none"):
                raise BurnishError(
                    f"nothing was rolled back, as the adapter of {base} is now {present}, "
                    f"not {leaving}. `burnish adapters list` shows them."
                )
            steps = []
            for choice in reversed(self.choices(base)[:-1]):
                steps.append(replace(choice, time=time.time(), rollback=True))
                if choice.adapter in self._known():
                    append_changes(self.history_file, steps)
                    return self.find(choice.adapter)
        raise BurnishError(
            f"{base} has no earlier adapter to go back to. `burnish adapters use ID` picks one."
        )

    def remove(self, id_: str) -> None:
        """Delete an adapter that is served nowhere."""
        with self._lock():
            adapter = self.get(id_)
            if adapter.is_shipped:
                raise BurnishError(
                    f"adapter {id_} comes with Burnish. `burnish adapters use none` turns it off."
                )
            if self.chosen(adapter.base) == id_:
                raise BurnishError(
                    f"adapter {id_} is active. Run `burnish adapters rollback` first."
                )
            _refuse_if_served(id_, self.served(adapter.base))
            shutil.rmtree(adapter.folder.rename(self.folder / f".removed-{id_}"))

    def withdraw(self, adapter: Adapter) -> None:
        """Roll back while it is the latest choice, unless it would then still be served."""
        stack = self.choices(adapter.base)
        known = self._known()
        while stack[-1].adapter == adapter.id or stack[-1].adapter not in known:
            stack.pop()
        _refuse_if_served(adapter.id, in_force(it for it in stack if it.adapter in known))
        while self.chosen(adapter.base) == adapter.id:
            self.rollback(adapter.base)

    def changes(self) -> builtins.list[Activation]:
        """Every activation and rollback, oldest first."""
        return read_changes(self.history_file)

    def trained_on(self, record_ids: Iterable[str]) -> builtins.list[Adapter]:
        """The adapters that learned from any of these records, or continue from one that did."""
        wanted = set(record_ids)
        found: dict[str | None, Adapter] = {}
        for adapter in self.list():
            if adapter.parent in found or not wanted.isdisjoint(adapter.trained_on):
                found[adapter.id] = adapter
        return [*found.values()]

    def choices(self, base: str) -> builtins.list[Activation]:
        """The choices that were not rolled back, oldest first. The first is the bare model."""
        shipped = shipped_for(base)
        return standing(self.changes(), base, shipped.id if shipped else None)

    def _known(self) -> set[str | None]:
        whole = filter(None, map(read_adapter, [*shipped_folders(), *self._folders()]))
        return {None, *(adapter.id for adapter in whole)}

    def _folders(self) -> builtins.list[Path]:
        return [f for f in self.folder.iterdir() if f.is_dir() and not f.name.startswith(".")]

    def _lock(self) -> BaseFileLock:
        return FileLock(self.folder / ".lock", mode=0o600)


def _refuse_if_served(id_: str, served: dict[str | None, str | None]) -> None:
    if (projects := projects_with(id_, served)) is None:
        raise BurnishError(
            f"adapter {id_} is served wherever no other is. "
            "`burnish adapters use ID`, or `use none`, replaces it."
        )
    if projects:
        raise BurnishError(
            f"adapter {id_} is served in {projects_in_words(projects)}. "
            "`burnish adapters use none --project FOLDER` turns it off there."
        )
