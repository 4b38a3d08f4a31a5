"""The problems that ship with Burnish, in data/DIMENSION/KIND.toml, train/, test/ and fresh/."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from burnish.quality.model.finding import DIMENSIONS
from burnish_trainer.data.problems.problem import Problem

KINDS = ("files", "databases", "http", "processes", "parsing", "concurrency", "algorithms")


def builtin_problems() -> list[Problem]:
    """Return them all, in a fixed order. Each one's tests start with the fixtures that they use."""
    return [
        problem
        for dimension in DIMENSIONS
        for kind in KINDS
        for problem in _problems(f"{dimension}/{kind}.toml", dimension=dimension, kind=kind)
    ]


def train_only_problems() -> list[Problem]:
    """Easy problems on common weaknesses. They are only trained on, and never held out."""
    return _by_dimension("train")


def held_out_problems() -> list[Problem]:
    """Problems that are only held out. None is a near-duplicate of another problem."""
    return _by_dimension("test")


def fresh_problems() -> list[Problem]:
    """Whole functions for final figures. Nothing is trained, tuned or chosen by them."""
    return _by_dimension("fresh")


def _by_dimension(folder: str) -> list[Problem]:
    return [
        problem
        for dimension in DIMENSIONS
        for problem in _problems(f"{folder}/{dimension}.toml", dimension=dimension)
    ]


def _problems(name: str, **labels: str) -> list[Problem]:
    document, fixtures = _read(name), _read("fixtures.toml")
    shared = labels | {"author": document["author"]}
    return [
        Problem(**shared | fields | {"tests": _with_fixtures(fields["tests"], fixtures)})
        for fields in document["problem"]
    ]


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(
        files("burnish_trainer.data.problems").joinpath(f"data/{name}").read_text("utf-8")
    )


def _with_fixtures(tests: str, fixtures: dict[str, str]) -> str:
    used = set(re.findall(r"(?<![\w.])\w+(?=\()", tests))
    return "".join(f"{source}\n" for name, source in fixtures.items() if name in used) + tests
