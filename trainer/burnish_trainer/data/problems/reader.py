"""The user's own problems, one JSON object a line."""

import warnings
from collections.abc import Iterator
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any

from pydantic import create_model

from burnish.errors import BurnishError
from burnish.prompt.context import with_lf
from burnish.quality.model.finding import DIMENSIONS
from burnish.quality.syntax.parsing import NotJudgedError, parse
from burnish.reading import read_lines
from burnish.validation import NumberOrText, from_json_line
from burnish_trainer.data.problems.problem import Problem

_TEXTS: dict[str, Any] = {
    field.name: (NumberOrText if field.name == "id" else str | None, None)
    for field in fields(Problem)
}
_ProblemFields = create_model("_ProblemFields", **_TEXTS)
_REQUIRED = [field.name for field in fields(Problem) if field.default is MISSING]
_FAULTS_SHOWN = 10


def read_problems(path: Path) -> list[Problem]:
    """Return the file's problems, or raise one error that names its bad lines."""
    problems: dict[str, Problem] = {}
    faults = []
    for number, line in enumerate(_lines(path), 1):
        if not line.strip():
            continue
        try:
            problem = _parse(line)
        except ValueError as fault:
            faults.append(f"line {number}: {fault}")
            continue
        if problems.setdefault(problem.id, problem) is not problem:
            faults.append(f"line {number}: the id {problem.id!r} is used by an earlier line")
    if len(faults) > _FAULTS_SHOWN:
        faults[_FAULTS_SHOWN:] = [f"and {len(faults) - _FAULTS_SHOWN} more"]
    if faults or not problems:
        listed = "\n  ".join(faults or ["it is empty"])
        raise BurnishError(
            f"The problems in {path} cannot be used:\n  {listed}\n"
            f"Write one JSON object a line, with {', '.join(_REQUIRED)} and, if you like, tempting."
        )
    return list(problems.values())


def _lines(path: Path) -> Iterator[str]:
    try:
        with path.open("rb") as stream:
            for piece in read_lines(stream, str(path)):
                yield from (line.decode("utf-8-sig") for line in piece.splitlines())
    except OSError as error:
        raise BurnishError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise BurnishError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _parse(line: str) -> Problem:
    given = from_json_line(_ProblemFields, line)
    texts = {name: _tidy(name, text) for name, text in given if text and text.strip()}
    if missing := [name for name in _REQUIRED if name not in texts]:
        raise ValueError(f"no {', '.join(missing)}")
    problem = Problem(**texts)
    if problem.dimension not in DIMENSIONS:
        raise ValueError(f"the dimension {problem.dimension!r} is none of {', '.join(DIMENSIONS)}")
    _require_python("prompt + clean", problem.prompt + problem.clean)
    _require_python("tests", problem.tests)
    if problem.tempting is not None:
        _require_python("prompt + tempting", problem.prompt + problem.tempting)
    return problem


def _tidy(name: str, text: str) -> Any:
    if text.encode(errors="replace").decode() != text:
        raise ValueError(f"{name} holds half of a surrogate pair")
    if name in {"prompt", "clean", "tempting", "tests"}:
        return with_lf(text).rstrip(" \t").removesuffix("\n") + "\n"
    return text.strip().lower() if name == "dimension" else text.strip()


def _require_python(name: str, source: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, name, "exec", dont_inherit=True)
        parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError, NotJudgedError) as error:
        raise ValueError(f"{name} is not valid Python: {error}") from error
