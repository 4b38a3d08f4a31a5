"""What each candidate offers at the held-out places, through the serving code, kept on disk."""

import hashlib
import json
import re
import sys
from dataclasses import astuple, dataclass, replace
from pathlib import Path

from burnish.context.excerpts import Neighbours
from burnish.context.pieces import choose_pieces
from burnish.errors import BurnishError
from burnish.project.privacy import Exclusions
from burnish.prompt.context import Context
from burnish.registry.adapters import Registry
from burnish.system.atomic import write_atomically
from burnish_server.suggest.generate import Step
from burnish_server.suggest.offers import offers
from burnish_server.suggest.windows import Windows

FLOOR = 0.03


@dataclass(frozen=True)
class CandidateModel:
    """The base model has no `gguf`. `threshold` is the one fitted to an adapter, if any."""

    name: str
    gguf: Path | None = None
    threshold: float | None = None


def candidate_named(name):
    """`base`, a folder with an adapter.gguf, or the id of an adapter in the home folder."""
    if name == "base":
        return CandidateModel(name)
    gguf, description = Path(name, "adapter.gguf"), Path(name, "adapter.json")
    if gguf.is_file():
        fields = json.loads(description.read_bytes()) if description.is_file() else {}
        return CandidateModel(name, gguf, fields.get("threshold"))
    if Path(name).is_dir():
        raise BurnishError(f"{name} has no adapter.gguf. Name an exported adapter's folder.")
    adapter = Registry().get(name)
    return CandidateModel(name, adapter.gguf, adapter.threshold)


def first_stretches(corpus, places):
    """Held-out stretches with so many places, or a few more: one is cut only if it has them all."""
    chosen = []
    for stretch in corpus.held_out:
        if sum(len(other.pauses) for other in chosen) < places:
            chosen.append(replace(stretch, pauses=stretch.pauses[:places]))
    return chosen


@dataclass(frozen=True)
class Judge:
    """`root` holds the corpus. `cache` gets a file for each stretch and candidate."""

    engine: object
    model: object
    corpus: object
    root: Path
    cache: Path

    def steps(self, candidate, stretches):
        """For each stretch, each pause's offers: a text for every threshold from the floor up."""
        self.engine.use_adapter(candidate.gguf)
        floor = min(FLOOR, candidate.threshold or FLOOR)
        weights = candidate.gguf and hashlib.sha256(candidate.gguf.read_bytes()).hexdigest()
        setting = (self.model.gguf.name, weights, self.engine.tuning.budget, floor)
        found = []
        for number, stretch in enumerate(stretches, 1):
            key = hashlib.sha256(repr((setting, stretch)).encode()).hexdigest()
            file = self.cache / f"{key[:24]}.json"
            if not file.exists():
                print(f"{candidate.name}: stretch {number} of {len(stretches)}", file=sys.stderr)
                written = [
                    offers(self.engine, p, floor, whole=False) for p in self._prompts(stretch)
                ]
                write_atomically(file, json.dumps([list(map(astuple, o.steps)) for o in written]))
            stored = zip(stretch.pauses, json.loads(file.read_bytes()), strict=True)
            found.append({pause: [Step(*step) for step in steps] for pause, steps in stored})
        return found

    def _prompts(self, stretch):
        windows, neighbours = Windows(self.engine), Neighbours(Exclusions((), [self.root]), {})
        for pause in stretch.pauses:
            context = Context(stretch.name, stretch.text[:pause], "")
            excerpts = choose_pieces(context, self.root / stretch.name, neighbours)
            pieces = tuple(piece for piece, _ in excerpts)
            prompt = windows.prompt_for(replace(context, pieces=pieces), stretch.name)
            if habit := stretch.habits.get(pause):
                read = self.engine.vocabulary.decode(prompt.tokens) + prompt.typed
                assert_hidden(self.corpus, habit, read.decode(errors="replace"))
            yield prompt


def assert_hidden(corpus, habit, prompt):
    """A habit that the model could copy from its prompt would prove nothing about training."""
    if shown := [word for word in corpus.habit_words[habit] if re.search(rf"\b{word}", prompt)]:
        raise AssertionError(f"the habit {habit} shows in its own prompt, as {shown}:\n{prompt}")
