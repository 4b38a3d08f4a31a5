"""Every contender's completion for every case, computing only what is not cached."""

from collections.abc import Sequence
from dataclasses import dataclass

from burnish_server.inference.engine import Engine
from burnish_server.inference.model import LoadedModel
from burnish_server.inference.tuning import Tuning, untuned, with_overrides
from burnish_trainer.evaluation.cache import CompletionCache
from burnish_trainer.evaluation.candidates import Contender
from burnish_trainer.evaluation.cases import Case
from burnish_trainer.evaluation.writing import write
from burnish_trainer.progress import Progress, counter


@dataclass(frozen=True)
class Writer:
    """`threads` is None for one a core."""

    threads: int | None
    progress: Progress

    def complete(
        self, contenders: Sequence[Contender], cases: Sequence[Case]
    ) -> list[tuple[str, ...]]:
        """For each case, the contenders' texts in their order."""
        return list(zip(*(self._texts(it, cases) for it in contenders), strict=True))

    def _texts(self, contender: Contender, cases: Sequence[Case]) -> list[str]:
        """In the order of the cases, so that one problem's holes share a KV cache."""
        cache = CompletionCache(contender)
        texts = {case: text for case in cases if (text := cache.get(case)) is not None}
        if missing := [case for case in cases if case not in texts]:
            self.progress.say("writing", f"{contender.name!r} writes {len(missing)} completions.")
            with Engine(contender.model.gguf, self._tune) as engine:
                engine.use_adapter(contender.adapter)
                advance = counter(self.progress, "writing", len(missing))
                for case in missing:
                    texts[case] = write(engine, case, contender.threshold)
                    cache.put(case, texts[case])
                    advance()
        return [texts[case] for case in cases]

    def _tune(self, model: LoadedModel) -> Tuning:
        return with_overrides(untuned(model), threads=self.threads, budget=None)
