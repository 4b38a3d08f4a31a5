"""Completions on disk, one small file each, named by all that decides their text."""

import hashlib
import json
from contextlib import suppress
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from burnish.system.home import home_folder, write_atomically
from burnish_trainer.evaluation.candidates import CandidateModel
from burnish_trainer.evaluation.cases import Case


class CompletionCache:
    """One candidate's completions. Those in the user's own code are never written down."""

    def __init__(self, candidate: CandidateModel) -> None:
        self._folder = home_folder("completions")
        self._hash = hashlib.sha256(version("llama-cpp-python").encode())
        model = candidate.model.gguf.resolve()
        self._hash.update(repr((model, model.stat().st_size, model.stat().st_mtime_ns)).encode())
        if candidate.adapter:
            with candidate.adapter.open("rb") as file:
                self._hash.update(hashlib.file_digest(file, "sha256").digest())
        for source in _writing_code():
            self._hash.update(source)

    def get(self, case: Case) -> str | None:
        """None if it was never written, or cannot be read."""
        with suppress(OSError, ValueError):
            text = json.loads(self._file(case).read_bytes())
            return text if isinstance(text, str) else None
        return None

    def put(self, case: Case, text: str) -> None:
        """Keep it at once, so that an interrupted comparison loses nothing."""
        if not case.is_feedback:
            write_atomically(self._file(case), json.dumps(text))

    def _file(self, case: Case) -> Path:
        named = self._hash.copy()
        named.update(repr((case.task.context, case.whole)).encode())
        return self._folder / named.hexdigest()[:32]


def _writing_code() -> list[bytes]:
    """The source of the prompt, the stop rule and the filters, which an upgrade may change."""
    sources = [
        *sorted(files("burnish.prompt").iterdir(), key=str),
        files("burnish_server.suggest") / "generate.py",
        files("burnish_trainer") / "prompts.py",
        files("burnish_trainer.evidence") / "bodies.py",
        files("burnish_trainer.evidence") / "writing.py",
    ]
    return [source.read_bytes() for source in sources if source.is_file()]
