"""The model and adapter being served. A change that fails leaves the last good ones serving."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from burnish.errors import BurnishError
from burnish.registry.endpoint_name import EndpointName
from burnish.registry.scope import NO_PROJECT
from burnish_server.endpoint.model import Endpoint
from burnish_server.inference.crashes import EngineError
from burnish_server.inference.device import device_of
from burnish_server.inference.engine import Engine
from burnish_server.inference.model import LoadedModel
from burnish_server.inference.tuning import Tuning, tuned, with_overrides
from burnish_server.models.choice import Model, offer_quality_run, resolve_served
from burnish_server.service.adapters import ServedAdapters
from burnish_server.service.status import StatusBoard
from burnish_server.service.worker import Job, Worker
from burnish_server.suggest.limits import limits_of
from burnish_server.suggest.suggester import Question, Suggester

T = TypeVar("T")


@dataclass(frozen=True)
class HostOptions:
    """What the user set in place of the measured choices."""

    threads: int | None = None
    context: int | None = None
    unload_after: float = 900.0


class ModelHost:
    """Any thread may call it. The suggester and its engine are touched on the worker alone.

    `on_crash` hears of a crash of the engine, in serving, that no safer setting cured.
    """

    def __init__(self, options: HostOptions) -> None:
        self.board = StatusBoard()
        self.worker = Worker()
        self.model: Model | EndpointName | None = None
        self.tuning: dict[str, int] = {}
        self.on_crash: Callable[[EngineError], None] = lambda _error: None
        self._options = options
        self._suggester: Suggester | None = None
        self._adapters: ServedAdapters | None = None
        self._changing = threading.Lock()

    def submit(self, work: Callable[[Suggester], T], project: str = NO_PROJECT) -> Job[T]:
        """Queue a request for a project's adapter, loading the model again if it was unloaded."""

        def request(suggester: Suggester) -> T:
            if self._adapters:
                self._adapters.use(suggester, project)
            return work(suggester)

        job = self.worker.submit(lambda: self._serve(request))
        self._put_off_unloading()
        return job

    def when_idle(
        self,
        name: str,
        work: Callable[[Suggester], None],
        project: str,
        *,
        delay: float = 0.0,
        may_swap: bool = False,
    ) -> None:
        """Queue a chore. It is dropped if another adapter than its project's has to stay."""

        def chore(suggester: Suggester) -> None:
            adapters = self._adapters
            if not adapters or adapters.use_in_background(suggester, project, may_swap=may_swap):
                work(suggester)

        self.worker.when_idle(name, lambda: self._serve(chore), delay)
        self._put_off_unloading()

    def answer(self, suggester: Suggester, question: Question) -> dict[str, Any]:
        """On the worker: the suggestions, with the model and adapter that made them."""
        read_before = suggester.model.tokens_read
        adapter = self._adapters.held if self._adapters else None
        return suggester.answer(question).as_json() | {
            "model": self.model and self.model.name,
            "adapter": adapter and adapter.id,
            "tokens_read": suggester.model.tokens_read - read_before,
        }

    def start_changing_model(self, name: str | None) -> Future[None]:
        """Fetch and load a model. The present one serves until then."""
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()

        def change() -> None:
            try:
                self._change_model(name)
            except Exception as error:
                done.set_exception(error)
            else:
                done.set_result(None)

        # An executor's thread would keep the process alive until a download had ended.
        threading.Thread(target=change, daemon=True).start()
        return done

    def follow_registry(self) -> None:
        """Serve the adapters that the registry now names."""
        self.worker.submit(self._follow_registry, always=True)

    def _serve(self, work: Callable[[Suggester], T]) -> T:
        try:
            suggester = self._loaded()
            result = work(suggester)
        except EngineError as error:
            self.board.update(state="failed", detail=str(error))
            self.on_crash(error)
            raise
        # A crash on the way may have moved the model off the GPU.
        self.board.update(device=_where(suggester.model))
        return result

    def _change_model(self, name: str | None) -> None:
        with self._changing:
            try:
                model = resolve_served(name, self.board)
                if model != self.model:
                    self.worker.submit(lambda: self._load(model), always=True).result.result()
                    offer_quality_run(model.name, self.board)
            finally:
                if self.model:
                    self._announce()

    def _load(self, model: Model | EndpointName) -> Suggester:
        self.board.stage("loading", f"Loading {model.name}")
        engine = (
            Engine(model.gguf, self._tune)
            if isinstance(model, Model)
            else Endpoint(model, self._options.context)
        )
        engine.is_cancelled = self.worker.should_stop
        # Said before any code can be sent.
        remote = isinstance(model, EndpointName) and not model.is_local
        self.board.update(device=_where(engine), limits=limits_of(engine), remote=remote)
        self._unload()
        self._suggester = suggester = Suggester(engine)
        tuning = engine.tuning
        sizes = {"budget": tuning.budget, "max_budget": tuning.max_budget, "draft": tuning.draft}
        self.tuning = asdict(tuning.options) | sizes
        if not isinstance(model, Model):
            self._adapters = None
        elif self._adapters and model == self.model:
            self._adapters.held = None
        else:
            self._adapters = ServedAdapters(model, self.board)
        self.model = model
        self._follow_registry()
        self._announce()
        self._put_off_unloading()
        return suggester

    def _tune(self, model: LoadedModel) -> Tuning:
        return with_overrides(
            tuned(model), threads=self._options.threads, budget=self._options.context
        )

    def _follow_registry(self) -> None:
        if self._adapters:
            # A model that cannot be loaded again has said so in the status.
            with suppress(BurnishError):
                self._adapters.follow_registry(self._loaded)

    def _loaded(self) -> Suggester:
        if self._suggester:
            return self._suggester
        if self.model is None:
            raise BurnishError("the model is not loaded yet. Wait until /health answers 200.")
        try:
            # Its file may have been damaged or deleted while it was out of memory.
            return self._load(resolve_served(self.model.name, self.board))
        except BurnishError as error:
            self.board.update(state="failed", detail=str(error))
            raise

    def _announce(self) -> None:
        served = self._adapters.status() if self._adapters else {"adapter": None, "projects": {}}
        name = self.model and self.model.name
        self.board.update(state="ready", detail="", progress=None, model=name, **served)

    def _put_off_unloading(self) -> None:
        self.worker.when_idle("unload the model", self._rest, self._options.unload_after)

    def _rest(self) -> None:
        if isinstance(self.model, Model):
            self._unload()
            self.board.update(detail="Unloaded while idle. The next request loads it again.")

    def _unload(self) -> None:
        if self._suggester:
            self._suggester.model.close()
            self._suggester = None


def _where(model: Engine | Endpoint) -> str:
    return device_of(model.model) if isinstance(model, Engine) else f"at {model.name.url}"
