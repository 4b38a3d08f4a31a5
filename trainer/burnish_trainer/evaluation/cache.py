"""Completions on disk, one small file each, named by all that decides their text."""

import hashlib
import json
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import burnish
import burnish_server
import burnish_trainer
from burnish.system.atomic import write_atomically
from burnish.system.digests import sha256_of, source_digest
from burnish.system.home import home_folder
from burnish_server.suggest.offers import Offers
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.candidates import CandidateModel


class CompletionCache:
    """One candidate's completions of problems. Those in the user's code are never written down."""

    def __init__(self, candidate: CandidateModel, prompt_tokens: int | None = None) -> None:
        self._folder = home_folder("completions")
        model = candidate.model.gguf.resolve()
        self._writer = (
            (model, model.stat().st_size, model.stat().st_mtime_ns),
            candidate.adapter and sha256_of(candidate.adapter),
            prompt_tokens,
            version("llama-cpp-python"),
            source_digest(burnish, burnish_server, burnish_trainer),
        )
        self._keeps = not candidate.is_draft

    def get(self, task: Task) -> Offers | None:
        """None if it was never written, or cannot be read."""
        with suppress(OSError, ValueError):
            text = json.loads(self._file(task).read_bytes())
            return Offers(text) if isinstance(text, str) and task.tests else None
        return None

    def put(self, task: Task, text: str) -> None:
        """Keep it at once, so that an interrupted comparison loses nothing."""
        if task.tests and self._keeps:
            write_atomically(self._file(task), json.dumps(text))

    def _file(self, task: Task) -> Path:
        key = repr((self._writer, task.context, task.is_whole))
        return self._folder / hashlib.sha256(key.encode()).hexdigest()[:32]
