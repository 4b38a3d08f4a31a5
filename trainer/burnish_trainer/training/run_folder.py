"""A run's folder: its recipe, which data it used, its metrics and its checkpoints.

It names records by id and holds none of their text. `run.json` is replaced whole, and only after
the checkpoint that it names is complete, so a kill leaves a run that can go on.
"""

import hashlib
import json
import secrets
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError, field_validator

from burnish.errors import BurnishError
from burnish.registry.runs import paused_runs, unfinished_run_state
from burnish.system.atomic import flush_to_disk, write_atomically
from burnish.system.digests import sha256_of
from burnish.system.home import home_folder
from burnish_trainer.kinds import KINDS
from burnish_trainer.kinds.kind import RunKind
from burnish_trainer.recipe import Recipe, Weights

_START_ANEW = "Start a new run with `burnish train`."


class Run(BaseModel):
    """`step`, `seconds` and `visited`, the number of tasks drawn, are those of the checkpoint.

    `inherited` is what the parent was trained on, and `mark` the feedback store's at the start.
    `commits` are those that it or its parent learned from.
    """

    id: str
    model: str
    parent: str | None
    recipe: Recipe
    digest: str
    train: list[str]
    held_out: list[str]
    inherited: list[str]
    mark: int
    commits: list[str] = []
    hardware: dict[str, str | int | bool] = {}
    step: int = 0
    checkpoint_digest: str | None = None
    visited: int = 0
    seconds: float = 0
    trained: bool = False
    adapter: str | None = None
    result: str | None = None

    @field_validator("recipe", mode="before")
    @classmethod
    def _known_keys(cls, stored: object) -> object:
        """A later release may have added keys. Only in a user's own file are those a slip."""
        if not (isinstance(stored, dict) and isinstance(stored.get("rewards"), dict)):
            return stored
        rewards = {name: stored["rewards"].get(name) for name in Weights.model_fields}
        known = {key: value for key, value in stored.items() if key in Recipe.model_fields}
        return known | {"rewards": rewards}

    @property
    def kind(self) -> RunKind:
        """What supplies the run's tasks, rewards and gate."""
        return KINDS[self.recipe.kind]

    @property
    def folder(self) -> Path:
        """Made on first use."""
        return home_folder("runs", self.id)

    @property
    def checkpoint(self) -> Path | None:
        """The last whole checkpoint."""
        return self.folder / f"checkpoint-{self.step}" if self.step else None

    def save(self) -> None:
        """Write the run's state, and its recipe as a file that `--recipe` takes."""
        files = _checkpoint_files(self.checkpoint)
        for file in files:
            flush_to_disk(file)
        self.checkpoint_digest = _digest(files) if files else None
        write_atomically(self.folder / "recipe.toml", self.recipe.as_toml())
        write_atomically(self.folder / "run.json", self.model_dump_json(indent=1))

    def add_metrics(self, rows: Sequence[Mapping[str, float | None]]) -> None:
        """Add a line for each step, in place of those that a killed run had got to."""
        path = self.folder / "metrics.jsonl"
        steps: dict[float | None, Mapping[str, float | None]] = {}
        for line in path.read_bytes().splitlines() if path.exists() else []:
            with suppress(ValueError, KeyError, TypeError):
                row = json.loads(line)
                if row["step"] <= self.step:
                    steps[row["step"]] = row
        steps |= {row["step"]: row for row in rows}
        write_atomically(path, "".join(f"{json.dumps(row)}\n" for row in steps.values()))

    def drop_old_checkpoints(self) -> None:
        """Keep only the checkpoint that `run.json` names."""
        for folder in self.folder.glob("checkpoint-*"):
            if folder != self.checkpoint:
                shutil.rmtree(folder)

    def finish(self, result: str) -> None:
        """Note the result. Checkpoints go, with those of the unfinished runs of its kind."""
        self.result = result
        self.save()
        spared = {run.folder.name for run in paused_runs() if run.kind != self.recipe.kind}
        for folder in home_folder("runs").glob("*/checkpoint-*"):
            if folder.parent.name not in spared:
                shutil.rmtree(folder)


def new_run_id() -> str:
    """A name that sorts by time."""
    return f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(2)}"


def read_run(file: Path, advice: str) -> Run:
    """The run that a `run.json` describes. Its id is its folder's name, even in a copy."""
    try:
        run = Run.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise BurnishError(f"{file} is damaged. {advice}") from error
    return run.model_copy(update={"id": file.parent.name})


def unfinished_run() -> Run:
    """The latest run or, if that has its result, one of the other kind that it interrupted."""
    latest = max(home_folder("runs").glob("*/run.json"), default=None)
    run = read_run(latest, _START_ANEW) if latest else None
    if run and run.result is not None:
        paused = unfinished_run_state()
        run = read_run(paused.folder / "run.json", _START_ANEW) if paused else None
    if run is None:
        raise BurnishError("there is no unfinished run to resume. `burnish train` starts one.")
    if run.checkpoint and not run.checkpoint.is_dir():
        raise BurnishError(f"{run.checkpoint} is gone. {_START_ANEW}")
    if run.checkpoint_digest not in (None, _digest(_checkpoint_files(run.checkpoint))):
        raise BurnishError(f"{run.checkpoint} is damaged. {_START_ANEW}")
    return run


def _checkpoint_files(checkpoint: Path | None) -> list[Path]:
    """Less the states of random numbers, which the other processes may still be writing."""
    files = sorted(filter(Path.is_file, checkpoint.glob("*"))) if checkpoint else []
    return [file for file in files if not file.name.startswith(("rng_state", "."))]


def _digest(files: Sequence[Path]) -> str:
    return hashlib.sha256(" ".join(map(sha256_of, files)).encode()).hexdigest()
