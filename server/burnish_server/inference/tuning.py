"""Threads, flash attention, batch size and context size, chosen by timing them on this machine."""

import json
import os
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import psutil

from burnish.system.atomic import write_atomically
from burnish.system.resources import physical_cores
from burnish_server.inference.fallback import machine_file
from burnish_server.inference.model import LoadedModel
from burnish_server.inference.options import ContextOptions

if TYPE_CHECKING:
    from burnish_server.inference.native import Llama

SECONDS_TO_READ = 1.5
MIN_BUDGET = 384
MAX_BUDGET = 3072
DRAFT_TOKENS = 3

_TRIAL_PROMPT = 256
_TRIAL_STEPS = 4
_STEPS_A_PROMPT = 40
_CLEAR_WIN = 0.9
_SECONDS_TO_TUNE = 8.0
# About two drafted tokens in three are right, so a batch of four yields under three tokens.
_DRAFT_PAYS_BELOW = 2.2


@dataclass(frozen=True)
class Tuning:
    """A suggestion's prompt has up to `budget` tokens at first, and `max_budget` after pauses.

    `draft` is how many tokens to guess ahead.
    """

    options: ContextOptions
    budget: int = MIN_BUDGET
    draft: int = 0
    max_budget: int = MAX_BUDGET


@dataclass(frozen=True)
class Timing:
    """Seconds to read the trial prompt, to write a token, and to check a draft."""

    prompt: float
    step: float
    draft: float

    @property
    def total(self) -> float:
        """Typing writes many tokens for each prompt that is read."""
        return self.prompt + _STEPS_A_PROMPT * self.step


def untuned(model: LoadedModel) -> Tuning:
    """What is best on most machines, with no more threads than `BURNISH_THREADS` allows."""
    threads = physical_cores()
    with suppress(KeyError, ValueError):
        threads = max(1, min(threads, int(os.environ["BURNISH_THREADS"])))
    return Tuning(ContextOptions(threads, batch=512 if model.on_gpu else 64))


def tuned(model: LoadedModel) -> Tuning:
    """The measured best for this model, machine and build. It is measured once and kept."""
    path = machine_file("tuning", model.path, physical_cores(), model.features, model.on_gpu)
    with suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        return Tuning(ContextOptions(**stored["options"]), stored["budget"], stored["draft"])
    if model.trained_length < 2 * _TRIAL_PROMPT or _machine_is_busy():
        return untuned(model)
    tuning = measure(model)
    if not _machine_is_busy():
        with suppress(OSError):  # then it is measured again at the next start
            write_atomically(path, json.dumps(asdict(tuning)))
    return tuning


def measure(model: LoadedModel) -> Tuning:
    """Vary one option at a time, and keep what clearly wins, for as long as there is time."""
    deadline = time.monotonic() + _SECONDS_TO_TUNE
    best = untuned(model).options
    fastest = time_options(model, best)
    changes: list[dict[str, Any]] = [{"flash_attention": False}, {"batch": 2 * best.batch}]
    if best.threads > 2:
        changes.insert(0, {"threads": (best.threads + 1) // 2})
    for change in changes:
        if time.monotonic() + fastest.prompt > deadline:
            break
        options = replace(best, **change)
        timing = time_options(model, options)
        if timing.total < _CLEAR_WIN * fastest.total:
            best, fastest = options, timing
    readable = int(_TRIAL_PROMPT * SECONDS_TO_READ / fastest.prompt) // 128 * 128
    return Tuning(
        options=best,
        budget=min(MAX_BUDGET, max(MIN_BUDGET, readable)),
        draft=DRAFT_TOKENS if fastest.draft < _DRAFT_PAYS_BELOW * fastest.step else 0,
    )


def time_options(model: LoadedModel, options: ContextOptions) -> Timing:
    """Time one set of options."""
    return model.run(partial(_time, model.token_count, options))


def _time(token_count: int, options: ContextOptions, llama: "Llama") -> Timing:
    def timed(position: int, count: int, outputs: int) -> float:
        llama.truncate(0, position)
        started = time.perf_counter()
        llama.decode(0, position, [i % token_count for i in range(count)], outputs)
        return time.perf_counter() - started

    llama.open_context(options, 1, 2 * _TRIAL_PROMPT)
    # The first batch of a size pays for reading the weights and, on a GPU, for loading kernels.
    timed(0, min(options.batch, _TRIAL_PROMPT), 1)
    starts = range(0, _TRIAL_PROMPT, options.batch)
    return Timing(
        prompt=sum(timed(s, min(options.batch, _TRIAL_PROMPT - s), 1) for s in starts),
        step=min(timed(_TRIAL_PROMPT, 1, 1) for _ in range(_TRIAL_STEPS)),
        draft=min(timed(_TRIAL_PROMPT, DRAFT_TOKENS + 1, DRAFT_TOKENS + 1) for _ in range(2)),
    )


def with_overrides(tuning: Tuning, *, threads: int | None, budget: int | None) -> Tuning:
    """The tuning, but with what the user set."""
    options = replace(tuning.options, threads=threads or tuning.options.threads)
    sizes = (budget, budget) if budget else (tuning.budget, tuning.max_budget)
    return replace(tuning, options=options, budget=sizes[0], max_budget=sizes[1])


def _machine_is_busy() -> bool:
    """Timings taken beside other work would be kept, and be wrong."""
    return psutil.cpu_percent(interval=0.2) > 35
