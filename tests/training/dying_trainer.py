"""Runs `burnish train ARGUMENTS`, and resumes it once for each moment at which it is killed.

The trainer takes seconds to import, so that is done once and each run is a fork.
"""

import os
import signal
import sys
from dataclasses import replace

import torch

import burnish_trainer.training.fit  # noqa: F401
from burnish.cli import main
from burnish.registry.adapters import Registry
from burnish_trainer.kinds.personal import PersonalRun
from burnish_trainer.training.run_folder import Run


def die_after(owner, name, when=lambda *_: True):
    original = getattr(owner, name)

    def dying(*arguments, **options):
        result = original(*arguments, **options)
        if when(*arguments):
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    setattr(owner, name, dying)


MOMENTS = [
    (torch, "save", lambda _, path, *__: "checkpoint-2" in str(path)),
    (Run, "add_metrics", lambda run, _: run.step == 3),
    (Registry, "add"),
    (Registry, "activate"),
]

if __name__ == "__main__":
    # So few steps win nothing, and a loser would never come to be activated.
    decide = PersonalRun.judge
    PersonalRun.judge = lambda *arguments: replace(decide(*arguments), fault="")
    for number, moment in enumerate(MOMENTS):
        if (child := os.fork()) == 0:
            die_after(*moment)
            sys.argv[1:] = ["train", "--resume"] if number else ["train", *sys.argv[1:]]
            main()
            sys.exit()
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
