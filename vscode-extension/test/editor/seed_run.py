"""Leave a run in BURNISH_HOME that is stopped part way, and will win: seed_run.py MODEL PROJECT.

It is the real trainer's, on a tiny model and on records that all have one habit.
"""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

sys.path.append("..")

from burnish.errors import BurnishError
from burnish_trainer.progress import TextProgress
from burnish_trainer.run.pipeline import train
from burnish_trainer.run.request import TrainingRequest
from tests.random_model import make_teachable_qwen
from tests.trainer.places import store_records


class Interrupting(TextProgress):
    def count(self, stage, step, *_):
        if step == 30:
            signal.raise_signal(signal.SIGINT)


def main(folder, project):
    os.environ["BURNISH_MODEL"] = str(make_teachable_qwen(folder))
    recipe = folder.with_suffix(".toml")
    recipe.write_text("learning_rate = 5e-3\ngroups = 1\nrehearse = 0\nimitate = 0\nsteps = 40\n")
    store_records(range(50), path=str(project / "app.py"))
    with suppress(BurnishError):
        train(TrainingRequest(str(recipe)), Interrupting())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
