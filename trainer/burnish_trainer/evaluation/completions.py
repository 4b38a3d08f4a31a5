"""Every candidate's completion for every case, computing only what is not cached."""

from collections.abc import Sequence
from dataclasses import dataclass

from burnish_server.inference.engine import Engine
from burnish_server.inference.model import LoadedModel
from burnish_server.inference.tuning import Tuning, untuned, with_overrides
from burnish_trainer.evaluation.cache import CompletionCache
from burnish_trainer.evaluation.candidates import CandidateModel
from burnish_trainer.evaluation.cases import Case
from burnish_trainer.evaluation.writing import write
from burnish_trainer.progress import Progress, counter


@dataclass(frozen=True)
class Completer:
    """`threads` is None for one a core."""

    threads: int | None
    progress: Progress

    def complete(
        self, candidates: Sequence[CandidateModel], cases: Sequence[Case]
    ) -> list[tuple[str, ...]]:
        """For each case, the candidates' texts in their order."""
        return list(zip(*(self._texts(it, cases) for it in candidates), strict=True))

    def _texts(self, candidate: CandidateModel, cases: Sequence[Case]) -> list[str]:
        """In the order of the cases, so that one problem's fill-in tasks share a KV cache."""
        cache = CompletionCache(candidate)
        texts = {case: text for case in cases if (text := cache.get(case)) is not None}
        if missing := [case for case in cases if case not in texts]:
            self.progress.say("writing", f"{candidate.name!r} writes {len(missing)} completions.")
            with Engine(candidate.model.gguf, self._tune) as engine:
                engine.use_adapter(candidate.adapter)
                advance = counter(self.progress, "writing", len(missing))
                for case in missing:
                    texts[case] = write(engine, case, candidate.threshold)
                    cache.put(case, texts[case])
                    advance()
        return [texts[case] for case in cases]

    def _tune(self, model: LoadedModel) -> Tuning:
        return with_overrides(untuned(model), threads=self.threads, budget=None)
