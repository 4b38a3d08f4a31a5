"""The resident memory of each process, over time."""

import time
from collections import defaultdict
from contextlib import suppress
from statistics import median

import psutil

_PERIODS = 6
_SAMPLES = 20 * _PERIODS


class Memory:
    """`roots` gives the process id of each named process. Its children are summed beside it."""

    def __init__(self, roots, seconds):
        self._roots, self._seconds = roots, seconds
        self._samples = defaultdict(lambda: [[] for _ in range(_PERIODS)])
        self._seen = set()

    def sample_until(self, ending):
        started = time.monotonic()
        while not ending.wait(max(1, self._seconds / _SAMPLES)):
            period = min(_PERIODS - 1, int(_PERIODS * (time.monotonic() - started) / self._seconds))
            for name, pid in self._roots().items():
                with suppress(psutil.NoSuchProcess):
                    self._sample(name, psutil.Process(pid), period)

    def survivors(self):
        """Those of the processes ever seen that have not ended."""
        _, alive = psutil.wait_procs(self._seen, timeout=10)
        return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]

    def table(self):
        """The median of each period. The first is spent filling caches, so growth leaves it out."""
        ends = (self._seconds / 60 * (period + 1) / _PERIODS for period in range(_PERIODS))
        lines = [f"{'MB, up to minute':<30}{''.join(f'{end:>7.3g}' for end in ends)}  last/second"]
        for name, periods in self._samples.items():
            sizes = [median(samples or [float("nan")]) / 1e6 for samples in periods]
            growth = sizes[-1] / sizes[1] if sizes[1] else float("nan")
            lines.append(f"{name:<30}{''.join(f'{size:>7.0f}' for size in sizes)}{growth:>13.2f}")
        return "\n".join(lines)

    def _sample(self, name, process, period):
        children = process.children(recursive=True)
        self._seen.update([process, *children])
        self._samples[name][period].append(process.memory_info().rss)
        self._samples[f"  children of {name}"][period].append(
            sum(child.memory_info().rss for child in children)
        )
