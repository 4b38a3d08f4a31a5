"""A recipe: all that decides a run, read from a TOML file."""

import json
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from burnish.errors import BurnishError
from burnish.reading import read_file
from burnish.registry.adapter_folder import Kind
from burnish.spelling import did_you_mean
from burnish.validation import faults

_BUILT_IN = Path(__file__).parent / "recipes"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Weights(_Table):
    """How much each reward counts."""

    format: float = Field(ge=0)
    correctness: float = Field(ge=0)
    quality: float = Field(ge=0)


class Recipe(_Table):
    """docs/training.md describes each key. None leaves the choice to the data or the machine."""

    tasks: Literal["feedback", "problems"]
    add_kept: Literal["never", "recurring", "always"]
    rewards: Weights
    passes: float = Field(gt=0, le=1000)
    minutes: float = Field(gt=0)
    learning_rate: float = Field(gt=0, le=1)
    problems: str | None = Field(None, pattern=r"^[^\x00]+$")
    whole: bool = False
    imitate: float = Field(0, ge=0, le=1)
    focus: float = Field(0, ge=0, le=1)
    hold: float = Field(0, ge=0, le=1000)
    rehearse: float = Field(0, ge=0, le=0.9)
    steps: int | None = Field(None, ge=1, le=1_000_000)
    seed: int = Field(0, ge=0, lt=2**31)
    rank: int = Field(8, ge=1, le=256)
    samples: int = Field(4, ge=2, le=256)
    temperature: float = Field(0.8, ge=0.01)
    scale_rewards: bool = True
    updates: int = Field(1, ge=1, le=16)
    clip_low: float = Field(0.2, gt=0, lt=1)
    clip_high: float = Field(0.28, gt=0)
    prompt_tokens: int | None = Field(None, ge=32)
    groups: int | None = Field(None, ge=1, le=256)
    device: Literal["auto", "cuda", "mps", "cpu"] = "auto"
    dtype: Literal["auto", "float32", "bfloat16"] = "auto"
    save_memory: bool | None = None
    memory_share: float | None = Field(None, gt=0, le=1)
    checkpoint_seconds: float = Field(60, ge=0)

    @property
    def kind(self) -> Kind:
        """The kind of adapter that this recipe makes."""
        return "personal" if self.tasks == "feedback" else "quality"

    def limited(self, minutes: float | None, steps: int | None) -> "Recipe":
        """This recipe with the limits that were given on the command line."""
        given = {"minutes": minutes, "steps": steps}
        limits = {key: value for key, value in given.items() if value is not None}
        return _checked(self.model_dump() | limits, "the command line")

    def as_toml(self) -> str:
        """A file that `load_recipe` reads back as this recipe."""
        keys = self.model_dump(exclude_none=True, exclude={"rewards"})
        keys |= {f"rewards.{name}": weight for name, weight in self.rewards}
        return "".join(
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()
        )


@dataclass(frozen=True)
class RecipeFile:
    """What a recipe's file sets. It is read once, as the file may be a pipe."""

    name: str
    keys: dict[str, Any]

    def for_model(self, model: str | None) -> Recipe:
        """The whole recipe. A quality one may have defaults of its own for the `model`."""
        built_in, given = _built_in(), dict(self.keys)
        is_quality = given.get("tasks") == "problems"
        defaults = _read(built_in["quality" if is_quality else "personal"])
        if is_quality and (its_own := built_in.get(f"quality-{model}")):
            defaults |= _read(its_own)
        if isinstance(given.get("rewards"), dict):
            given["rewards"] = defaults["rewards"] | given["rewards"]
        return _checked(defaults | given, f"the recipe {self.name}")


def load_recipe(name: str, model: str | None = None) -> Recipe:
    """A built-in recipe by its name, or a file, which need only hold what it changes."""
    return read_recipe_file(name).for_model(model)


def read_recipe_file(name: str) -> RecipeFile:
    """What the recipe of this name or path changes in the defaults."""
    if name == "quality":
        return RecipeFile(name, {"tasks": "problems"})
    built_in = _built_in()
    path = built_in.get(name, Path(name))
    if not path.exists():
        raise BurnishError(
            f"there is no recipe {name!r}.{did_you_mean(name, built_in)} "
            f"Give {', '.join(built_in)} or the path of a TOML file."
        )
    given = _read(path)
    if (problems := given.get("problems")) and isinstance(problems, str):
        given["problems"] = str(path.absolute().parent / problems)
    return RecipeFile(name, given)


def _built_in() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUILT_IN.glob("*.toml"))}


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_file(path).decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise BurnishError(
            f"cannot read the recipe {path}: {error}. Save it as TOML, in UTF-8."
        ) from error


def _checked(keys: dict[str, Any], source: str) -> Recipe:
    try:
        recipe = Recipe.model_validate(keys)
    except ValidationError as error:
        raise BurnishError(f"in {source}: {' '.join(_explained(error))}") from error
    if not any(weight for _, weight in recipe.rewards):
        raise BurnishError(f"in {source}: every reward has the weight 0. Raise at least one.")
    if recipe.problems and recipe.tasks != "problems":
        raise BurnishError(f"in {source}: 'problems' has no effect. Add tasks = \"problems\".")
    if recipe.rehearse and recipe.tasks != "feedback":
        raise BurnishError(f"in {source}: 'rehearse' is for tasks = \"feedback\". Remove it.")
    return recipe


def _explained(error: ValidationError) -> Iterator[str]:
    known = [*Recipe.model_fields, *(f"rewards.{name}" for name in Weights.model_fields)]
    for fault in error.errors():
        if fault["type"] == "extra_forbidden":
            key = ".".join(map(str, fault["loc"]))
            advice = did_you_mean(key, known) or f" The keys are {', '.join(known)}."
            yield f"there is no key {key!r}.{advice}"
    yield from (f"{fault}." for fault in faults(error))
