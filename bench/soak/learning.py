"""What goes on beside the editors: one training run after another, and swaps of the adapter."""

import signal
import subprocess
from itertools import cycle

from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from tests.serving import BURNISH, until

_FIRST_RECORDS = 60
_STOPPED = (130, -signal.SIGTERM)


def first_adapter(stretches):
    """Store enough records for a run, and train one step, so that there is something to swap."""
    records = [
        Record("", 0, str(it.path), it.before, it.after, "", "mined", it.wanted.partition("\n")[0])
        for it in stretches[:_FIRST_RECORDS]
    ]
    with FeedbackStore() as store:
        store.add(records)
    subprocess.run([*BURNISH, "train", "--steps", "1"], check=True)
    return next(adapter for adapter in Registry().list() if adapter.kind == "personal")


class Runs:
    """Runs of so many minutes each. `verdicts` has the gate's sentence of each that ended."""

    def __init__(self, minutes, log):
        self.process = None
        self.verdicts, self.errors = [], []
        self._command = [*BURNISH, "train", "--minutes", str(minutes)]
        self._log = log

    def train_until(self, ending):
        while not ending.is_set():
            with self._log.open("w") as log:
                verdict = self._run(log, ending)
            said, status = self._log.read_text().strip(), self.process.returncode
            if status == 0:
                self.verdicts.append(verdict)
            elif not (ending.is_set() and status in _STOPPED):
                self.errors.append(f"ended with status {status}: {said[-500:]}")
                ending.wait(30)

    def _run(self, log, ending):
        pipes = {"stdout": subprocess.PIPE, "stderr": log, "text": True}
        with subprocess.Popen(self._command, **pipes) as self.process:
            while self.process.poll() is None and not ending.wait(1):
                continue
            self.process.terminate()
            return self.process.communicate()[0].strip()


class Swaps:
    """Changes between an adapter and the bare model, and sees that the server follows."""

    def __init__(self, server, adapter, seconds):
        self.count = 0
        self._server, self._adapter, self._seconds = server, adapter, seconds

    def swap_until(self, ending):
        registry, base = Registry(), self._adapter.base

        def is_followed():
            # Asked of the registry, since a run may have promoted its own adapter meanwhile.
            active = registry.active(base)
            return self._server.status()["adapter"] == (active and active.id)

        for id_ in cycle([self._adapter.id, None]):
            if ending.wait(self._seconds):
                return
            registry.activate(base, id_)
            until(is_followed)
            self.count += 1
