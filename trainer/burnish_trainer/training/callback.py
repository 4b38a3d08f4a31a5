"""Between steps: lower the rate, report, keep checkpoints, and stop on time or on a signal."""

import _thread
import signal
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import fmean
from typing import Any

import torch
from accelerate.utils import gather_object
from transformers import TrainerCallback

from burnish_trainer.progress import Progress
from burnish_trainer.training.run_folder import Run

_STEPS_AVERAGED = 20
_LAST_RATE = 0.05
_SECONDS_TO_END_A_STEP = 3


class StepAbandoned(KeyboardInterrupt):
    """The weights are still those of the step before."""


class RunCallback(TrainerCallback):
    """`groups` is the number of tasks in a batch, over all processes.

    `is_supervised` is whether this step is in the first part of the run, where nothing is sampled.
    """

    def __init__(self, run: Run, groups: int, progress: Progress) -> None:
        self._run = run
        self._groups = groups
        self._progress = progress
        self._first_step = run.step
        self._seconds_before = self._seconds_agreed = run.seconds
        self._began = self._saved = time.monotonic()
        self._signalled = self._is_alone = False
        # As the step began, for as long as that has changed no weight.
        self._random_state: Any = None
        self.is_supervised = False
        self._rate = 0.0
        self._metrics: list[dict[str, float | None]] = []
        self._recent: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_STEPS_AVERAGED))

    @contextmanager
    def catching_signals(self, *, alone: bool) -> Iterator[None]:
        """Let Ctrl-C or a termination wait a moment for the step to end, and then abandon it.

        Several processes must agree, so they wait for the step. A second signal waits for nothing.
        """
        timer = threading.Timer(_SECONDS_TO_END_A_STEP, _thread.interrupt_main)
        self._is_alone = alone

        def note(*_: object) -> None:
            if not self._signalled:
                self._signalled = True
                if alone:
                    timer.start()
            elif not alone:
                raise KeyboardInterrupt
            elif self._random_state is not None:
                torch.set_rng_state(self._random_state)
                self._random_state = None
                raise StepAbandoned

        previous = {
            number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)
        }
        try:
            yield
        finally:
            timer.cancel()
            for number, handler in previous.items():
                signal.signal(number, handler)

    def on_train_begin(self, *_: Any, **__: Any) -> None:
        self._began = self._saved = time.monotonic()

    def on_step_begin(self, _args: Any, state: Any, *_: Any, optimizer: Any, **__: Any) -> None:
        """The rate falls through each part of the run. The nearer limit says how far that is."""
        if self._signalled and self._is_alone:
            raise StepAbandoned
        self._random_state = torch.get_rng_state()
        recipe = self._run.recipe
        done = max(state.global_step / state.max_steps, self._seconds_agreed / 60 / recipe.minutes)
        if state.global_step % recipe.updates == 0:
            self.is_supervised = done < recipe.imitate or recipe.imitate == 1
        start, end = (0.0, recipe.imitate) if self.is_supervised else (recipe.imitate, 1.0)
        left = (end - done) / (end - start) if done < end else 0.0
        for weights in optimizer.param_groups:
            weights["lr"] = recipe.learning_rate * max(_LAST_RATE, left)

    def on_pre_optimizer_step(self, *_: Any, **__: Any) -> None:
        self._random_state = None

    def on_optimizer_step(self, *_: Any, optimizer: Any, **__: Any) -> None:
        """Note the rate that was used: the trainer would log its own scheduler's, a constant."""
        self._rate = optimizer.param_groups[0]["lr"]

    def on_step_end(self, _args: Any, state: Any, control: Any, **_: Any) -> None:
        due = time.monotonic() - self._saved >= self._run.recipe.checkpoint_seconds
        # The processes have their own clocks and signals, and must all decide alike.
        votes = gather_object([(due, self._seconds(), self._signalled)])
        due, self._seconds_agreed, signalled = map(max, zip(*votes, strict=True))
        out_of_time = self._seconds_agreed >= self._run.recipe.minutes * 60
        self._run.trained = out_of_time or state.global_step >= state.max_steps
        control.should_training_stop = self._run.trained or signalled
        control.should_save = due or control.should_training_stop

    def on_log(self, _args: Any, state: Any, _control: Any, logs: Any, **_: Any) -> None:
        if not state.is_world_process_zero or "loss" not in logs:
            return
        step = state.global_step
        if self.is_supervised:
            logs = {"imitation_loss": logs["loss"], **logs}
        self._metrics.append({"step": step, **logs, "learning_rate": self._rate})
        for name, _weight in self._run.recipe.rewards:
            if (mean := logs.get(f"rewards/{name}/mean")) is not None:
                self._recent[name].append(mean)
        pace = (time.monotonic() - self._began) / (step - self._first_step)
        left = max(0.0, min(pace * (state.max_steps - step), self._seconds_allowed()))
        rewards = {name: round(fmean(values), 4) for name, values in self._recent.items()}
        self._progress.count(
            "training", step, min(state.max_steps, step + round(left / pace)), left, rewards
        )

    def on_save(self, _args: Any, state: Any, *_: Any, **__: Any) -> None:
        self._saved = time.monotonic()
        if not state.is_world_process_zero:
            return
        run = self._run
        run.step, run.seconds = state.global_step, self._seconds()
        run.visited = -(-run.step // run.recipe.updates) * self._groups
        run.add_metrics(self._metrics)
        self._metrics.clear()
        run.save()
        run.drop_old_checkpoints()

    def _seconds(self) -> float:
        return self._seconds_before + time.monotonic() - self._began

    def _seconds_allowed(self) -> float:
        return self._run.recipe.minutes * 60 - self._seconds()
