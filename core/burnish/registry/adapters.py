"""The adapters that training has made, and which of them each base model is served with.

An adapter is a folder that appears whole, by one rename, and never changes. `active.json` holds
each base model's history of choices and is replaced whole. So a kill leaves the old or the new.

An adapter that comes with Burnish stays in the package, and is served only if it is chosen.
"""

import builtins
import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from filelock import BaseFileLock, FileLock

from burnish.errors import BurnishError
from burnish.registry.activations import (
    Activation,
    append_changes,
    by_project,
    choice_in,
    projects_with,
    read_changes,
    standing,
)
from burnish.registry.model_choice import current_model
from burnish.registry.scope import projects_in_words
from burnish.registry.shipped import PREFIX, shipped_folders
from burnish.system.atomic import write_atomically
from burnish.system.digests import sha256_of
from burnish.system.home import home_folder, set_aside

Kind = Literal["personal", "quality"]

_DESCRIPTION = "adapter.json"
_GGUF = "adapter.gguf"
_CHECKSUM = ".sha256"
_OWN_ID = re.compile(r"(personal|quality)-[0-9]{8}-[0-9a-f]{6}")
_PROBLEM_TASK_ID = re.compile(r".*:([0-9]+-[0-9]+|whole)")


@dataclass(frozen=True)
class Adapter:
    """A trained adapter. Its folder holds the GGUF and PEFT's trainable form.

    `commits` name the commits that it learned from, alike in every clone, which ids are not.
    """

    id: str
    base: str
    kind: Kind
    created: float
    parent: str | None
    threshold: float | None
    gate: dict[str, Any] | None
    trained_on: tuple[str, ...]
    folder: Path
    commits: tuple[str, ...] = ()

    @property
    def is_shipped(self) -> bool:
        """Whether it comes with Burnish."""
        return self.id.startswith(PREFIX)

    @property
    def verdict(self) -> str | None:
        """What the gate found, in words that stay true whichever adapter is active."""
        gate = self.gate or {}
        if self.is_shipped or "evidence" not in gate:
            return gate.get("sentence")
        if fault := gate.get("fault"):
            return f"The gate refused it, as {fault}: {gate['evidence']}."
        return f"It passed the gate: {gate['evidence']}."

    @property
    def gguf(self) -> Path:
        """What the engine loads. A shipped adapter's is made when it is first used."""
        if self.is_shipped:
            # A later Burnish may bring other weights under the same id.
            return home_folder("models") / f"{self.id}-{self.created:.0f}.gguf"
        return self.folder / _GGUF

    def verify(self) -> None:
        """Raise unless the GGUF is as it was written. A damaged one can make llama.cpp abort."""
        kept = self.gguf.with_suffix(_CHECKSUM)
        if not self.gguf.is_file() or (
            kept.exists() and kept.read_bytes() != sha256_of(self.gguf).encode()
        ):
            raise BurnishError(
                f"the file {self.gguf} of adapter {self.id} is missing or damaged. "
                "`burnish adapters rollback` goes back to what was served before it."
            )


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
        if not (draft_folder / _GGUF).is_file():
            raise BurnishError(f"{draft_folder} has no {_GGUF}. Export the adapter first.")
        id_ = id_ or new_id(kind)
        if not is_own_id(id_):
            raise BurnishError(f"{id_!r} cannot be an adapter's id. Leave it out to get a new one.")
        records, folder = tuple(trained_on), self.folder / id_
        adapter = Adapter(
            id_, base, kind, time.time(), parent, threshold, gate, records, folder, tuple(commits)
        )
        description = {k: v for k, v in asdict(adapter).items() if k not in ("id", "folder")}
        staging = self.folder / ".staging"
        with self._lock():
            shutil.rmtree(staging, ignore_errors=True)  # left by a kill
            staging.mkdir(mode=0o700)
            try:
                for source in filter(Path.is_file, draft_folder.iterdir()):
                    _copy_durably(source, staging / source.name)
                write_checksum(staging / _GGUF)
                write_atomically(staging / _DESCRIPTION, json.dumps(description))
                if adapter.folder.exists() and self.find(id_) is None:
                    set_aside(adapter.folder)
                staging.rename(adapter.folder)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
        return adapter

    def list(self) -> builtins.list[Adapter]:
        """Every whole adapter, oldest first, after the shipped ones of models that may be used."""
        own = sorted(filter(None, map(_read_adapter, self._folders())), key=lambda a: a.created)
        in_use = current_model()
        bases = {in_use, *(adapter.base for adapter in own)}
        return [adapter for adapter in _shipped() if in_use is None or adapter.base in bases] + own

    def damaged(self) -> builtins.list[Path]:
        """The folders that do not hold a whole adapter."""
        return [folder for folder in self._folders() if _read_adapter(folder) is None]

    def get(self, id_: str) -> Adapter:
        """The adapter with this id."""
        if adapter := self.find(id_):
            return adapter
        raise BurnishError(f"there is no adapter {id_!r}. `burnish adapters list` shows them.")

    def find(self, id_: str | None) -> Adapter | None:
        """The adapter with this id, if there is one and it is whole."""
        folders = [*shipped_folders(), *self._folders()]
        return next((_read_adapter(folder) for folder in folders if folder.name == id_), None)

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
        return by_project([*(it for it in earlier if it.adapter in known), last])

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
                is_served = by_project(stack) == by_project([*stack, change])
            except BurnishError:
                set_aside(self.history_file)
                is_served = False
            if not is_served:
                append_changes(self.history_file, [change])

    def after_rollback(self, base: str) -> dict[str | None, str | None]:
        """What `served` would be after a rollback. Empty if there is nothing to go back to."""
        known = self._known()
        return by_project(it for it in self.choices(base)[:-1] if it.adapter in known)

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
        _refuse_if_served(adapter.id, by_project(it for it in stack if it.adapter in known))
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
        whole = filter(None, map(_read_adapter, [*shipped_folders(), *self._folders()]))
        return {None, *(adapter.id for adapter in whole)}

    def _folders(self) -> builtins.list[Path]:
        return [f for f in self.folder.iterdir() if f.is_dir() and not f.name.startswith(".")]

    def _lock(self) -> BaseFileLock:
        return FileLock(self.folder / ".lock", mode=0o600)


def new_id(kind: Kind) -> str:
    """An id for an adapter that is about to be added."""
    return f"{kind}-{time.strftime('%Y%m%d')}-{secrets.token_hex(3)}"


def records_among(task_ids: Iterable[str]) -> set[str]:
    """Less the tasks of problems, which a personal adapter inherits from a quality one."""
    return {id_ for id_ in task_ids if not _PROBLEM_TASK_ID.fullmatch(id_)}


def is_own_id(id_: str) -> bool:
    """Whether `new_id` could have given it, which makes it safe as a folder's name."""
    return _OWN_ID.fullmatch(id_) is not None


def shipped_for(base: str) -> Adapter | None:
    """The adapter that comes with Burnish for a model, if one does."""
    return next((adapter for adapter in _shipped() if adapter.base == base), None)


def write_checksum(gguf: Path) -> None:
    """Note a GGUF's digest beside it, for `Adapter.verify`."""
    write_atomically(gguf.with_suffix(_CHECKSUM), sha256_of(gguf))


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


def _shipped() -> list[Adapter]:
    return list(filter(None, map(_read_adapter, shipped_folders())))


def _read_adapter(folder: Path) -> Adapter | None:
    try:
        fields = json.loads((folder / _DESCRIPTION).read_bytes())
        adapter = Adapter(
            id=folder.name,
            base=fields["base"],
            kind=fields["kind"],
            created=float(fields["created"]),
            parent=fields["parent"],
            threshold=None if fields["threshold"] is None else float(fields["threshold"]),
            gate=None if fields["gate"] is None else dict(fields["gate"]),
            trained_on=tuple(fields["trained_on"]),
            folder=folder,
            commits=tuple(fields.get("commits", ())),
        )
    except (OSError, ValueError, TypeError, KeyError):
        return None
    return adapter if adapter.is_shipped or adapter.gguf.is_file() else None


def _copy_durably(source: Path, target: Path) -> None:
    target.touch(mode=0o600)
    with source.open("rb") as reader, target.open("wb") as writer:
        shutil.copyfileobj(reader, writer)
        writer.flush()
        os.fsync(writer.fileno())
