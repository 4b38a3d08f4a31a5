"""A model in the engine's process, which is started again, more carefully, when it crashes."""

import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from burnish.system.gpu import gpu_allowed
from burnish_server.inference import fallback
from burnish_server.inference.crashes import Crash, EngineError
from burnish_server.inference.options import Build, Features
from burnish_server.inference.process import EngineProcess

if TYPE_CHECKING:
    from burnish_server.inference.native import Llama

T = TypeVar("T")
_log = logging.getLogger(__name__)


class LoadedModel:
    """Weights and vocabulary, on the GPU where there is one. Any thread may call it.

    `restore` is called on each new process, to bring back what was lost with the last.
    """

    def __init__(self, path: Path, *, vocabulary_only: bool = False) -> None:
        self.path = path
        self.features = Features(False, False, False)
        if not vocabulary_only:
            self.features = fallback.remembered(path)
        self.build = Build("", has_gpu=False, amx=False)
        self.token_count = self.trained_length = 0
        self.restore: Callable[[Llama], None] = lambda _llama: None
        self._vocabulary_only = vocabulary_only
        self._lock = threading.RLock()
        self._process: EngineProcess | None = None
        self.run(lambda _llama: None)

    @property
    def on_gpu(self) -> bool:
        """Whether the weights are on a GPU."""
        return self.build.has_gpu and self.features.gpu and gpu_allowed()

    def metadata(self, key: str) -> str:
        """One value of the file's header, or an empty text."""
        return self.run(lambda llama: llama.metadata(key))

    def run(self, work: Callable[["Llama"], T]) -> T:
        """Do some work. After a crash it is done again from its start, with safer settings."""
        with self._lock:
            try:
                return self._attempt(work)
            except Crash as crash:
                return self._recover(work, crash)

    def _recover(self, work: Callable[["Llama"], T], first: Crash) -> T:
        before = self.features
        for self.features in fallback.fallbacks(before)[: 1 if first.was_killed else None]:
            try:
                result = self._attempt(work)
            except Crash:
                continue
            if self.features == before:
                _log.warning("Started again, because %s.", first)
            else:
                fallback.remember(self.path, self.features)
                without = fallback.given_up(self.features)
                _log.warning("Running without %s from now on, because %s.", without, first)
            return result
        self.features = before
        raise EngineError(first)

    def _attempt(self, work: Callable[["Llama"], T]) -> T:
        if self._process is None or not self._process.close.alive:
            self._process = self._start()
        return work(self._process.llama)

    def _start(self) -> EngineProcess:
        features = replace(self.features, gpu=self.features.gpu and gpu_allowed())
        process = EngineProcess(gpu=features.gpu)
        try:
            self.build = process.llama.build()
            sizes = process.llama.load(self.path, features, self._vocabulary_only)
            self.token_count, self.trained_length = sizes
            self.restore(process.llama)
        except BaseException:
            process.close()
            raise
        return process

    def close(self) -> None:
        """End the process, which frees the model."""
        with self._lock:
            if self._process:
                self._process.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
