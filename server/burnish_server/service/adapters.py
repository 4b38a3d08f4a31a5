"""Which adapter each project gets, and which of them the engine holds. On the worker alone."""

import time
from collections.abc import Callable

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import Adapter
from burnish.registry.adapters import Registry
from burnish_server.models.choice import Model
from burnish_server.models.shipped import convert_shipped
from burnish_server.service.status import StatusBoard
from burnish_server.suggest.suggester import Suggester

# A swap empties the KV caches, so reading ahead leaves alone an adapter that was just in use.
_IN_USE_SECONDS = 30


class ServedAdapters:
    """Those of one model. An adapter that fails leaves its projects with their last good one.

    The tables are by `project_key`, and have under None what all other projects get.
    """

    def __init__(self, model: Model, board: StatusBoard) -> None:
        self.held: Adapter | None = None
        self._model = model
        self._board = board
        self._wanted: dict[str | None, Adapter | None] = {None: None}
        self._good: dict[str | None, Adapter | None] = {}
        self._project: str | None = None
        self._in_use_until = 0.0
        self._refusals: set[str] = set()
        self._chosen: dict[str | None, str | None] = {}

    def status(self) -> dict[str, object]:
        """The fields `adapter` and `projects`."""
        ids = {where: adapter and adapter.id for where, adapter in self._wanted.items()}
        return {"adapter": ids.pop(None), "projects": ids}

    def follow_registry(self, loaded: Callable[[], Suggester]) -> None:
        """Read the choices, and at once try that of the project which was last worked on."""
        registry = Registry()
        try:
            served = registry.served(self._model.name)
        except BurnishError as error:
            self._refuse(error, self.held)
            served = {}
        if served:
            if served != self._chosen:
                self._chosen, self._refusals = served, set()
            self._wanted = {it: self._found(registry, it, id_) for it, id_ in served.items()}
            self._good = {it: good for it, good in self._good.items() if it in served}
        if self._wanted[self._where(self._project)] != self.held:
            self._swap(loaded())
        self._board.update(**self.status())

    def use(self, suggester: Suggester, project: str | None) -> None:
        """Make the engine ready for a request."""
        self._project, self._in_use_until = project, time.monotonic() + _IN_USE_SECONDS
        self._swap(suggester)

    def use_in_background(self, suggester: Suggester, project: str, *, may_swap: bool) -> bool:
        """Whether a chore may go on, as the engine now holds its project's adapter."""
        if self._wanted[self._where(project)] == self.held:
            return True
        if not may_swap or time.monotonic() < self._in_use_until:
            return False
        self.use(suggester, project)
        return True

    def _where(self, project: str | None) -> str | None:
        return project if project in self._wanted else None

    def _found(self, registry: Registry, where: str | None, id_: str | None) -> Adapter | None:
        if (adapter := registry.find(id_)) or id_ is None:
            return adapter
        missing = BurnishError(
            f"adapter {id_} is missing or damaged. `burnish adapters rollback` goes back past it."
        )
        self._refuse(missing, last := self._wanted[self._where(where)])
        return last

    def _swap(self, suggester: Suggester) -> None:
        where = self._where(self._project)
        if self._wanted[where] == self.held:
            self._good[where] = self.held
            return
        faults: list[BurnishError] = []
        # Never what another project has.
        tries = (self._wanted[where], self._good.get(where), self._wanted[None])
        for adapter in [*(it for it in tries if it), None] if tries[0] else [None]:
            try:
                self._load(suggester, adapter)
                break
            except BurnishError as error:
                if adapter is None:
                    raise
                faults.append(error)
        self._wanted[where] = self._good[where] = self.held
        if faults:
            self._refuse(faults[0], self.held)
            self._board.update(**self.status())

    def _load(self, suggester: Suggester, adapter: Adapter | None) -> None:
        if adapter == self.held:
            return
        if adapter:
            if adapter.base != self._model.name:
                raise BurnishError(
                    f"adapter {adapter.id} was made for {adapter.base}, not {self._model.name}. "
                    "Choose another with `burnish adapters use`."
                )
            if adapter.is_shipped:
                convert_shipped(adapter.base, self._model.gguf, self._board)
            adapter.verify()
        suggester.engine.use_adapter(adapter.gguf if adapter else None)
        suggester.min_threshold = (adapter.threshold if adapter else None) or 0.0
        self.held = adapter

    def _refuse(self, error: BurnishError, serving: Adapter | None) -> None:
        if str(error) not in self._refusals:
            self._refusals.add(str(error))
            name = serving.id if serving else "the base model"
            self._board.notice(f"Still serving {name}: {error}")
