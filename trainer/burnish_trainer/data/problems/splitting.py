"""Hold out whole problems, and keep those that are nearly the same on one side."""

import hashlib
import keyword
import re
from collections.abc import Sequence, Set
from itertools import combinations

from rapidfuzz import fuzz

from burnish_trainer.data.problems.problem import Problem

_ALIKE_PERCENT = 75
_TOKEN = re.compile(r"\w+|\S")
# A name that is neither called, nor an attribute, nor a keyword argument.
_VARIABLE = re.compile(r"(?<![\w.])[^\W\d]\w*\b(?![(]|=[^=])")


def split(
    problems: Sequence[Problem], held_out: float = 0.25
) -> tuple[list[Problem], list[Problem]]:
    """Return the problems to train on and those held out: about that share of them.

    A side comes from a hash, not a shuffle, so adding an unrelated problem moves no other.
    """
    chosen: set[str] = set()
    for family in families(problems):
        ids = [problem.id for problem in family]
        if _fraction(min(ids)) < held_out:
            chosen.update(ids)
    return [p for p in problems if p.id not in chosen], [p for p in problems if p.id in chosen]


def unlike(problems: Sequence[Problem], others: Sequence[Problem]) -> list[Problem]:
    """The problems that are in no family with one of the others."""
    if not others:
        return list(problems)
    barred = with_families({other.id for other in others}, [*problems, *others])
    return [problem for problem in problems if problem.id not in barred]


def with_families(ids: Set[str], problems: Sequence[Problem]) -> set[str]:
    """These ids, and those of every problem that is in a family with one of them."""
    found = set(ids)
    for family in families(problems) if found else []:
        if not found.isdisjoint(members := [problem.id for problem in family]):
            found.update(members)
    return found


def families(problems: Sequence[Problem]) -> list[list[Problem]]:
    """Group the problems that are linked by a chain of near-duplicates.

    Two are such if most of their text is the same, or if their fixes differ only in variables.
    """
    fixes = [_fix(problem) for problem in problems]
    texts = [_TOKEN.findall(problem.prompt + problem.clean) for problem in problems]
    groups = [[index] for index in range(len(problems))]
    for one, other in combinations(range(len(problems)), 2):
        alike = fuzz.ratio(texts[one], texts[other], score_cutoff=_ALIKE_PERCENT)
        if (alike or fixes[one] == fixes[other]) and groups[one] is not groups[other]:
            groups[one].extend(groups[other])
            for index in groups[other]:
                groups[index] = groups[one]
    return [[problems[i] for i in group] for index, group in enumerate(groups) if group[0] == index]


def _fix(problem: Problem) -> list[str]:
    """The lines that only the clean solution has, with one name for every variable."""
    shared = set((problem.tempting or "").split("\n"))
    own = "\n".join(line for line in problem.clean.split("\n") if line not in shared)
    return _TOKEN.findall(_VARIABLE.sub(_unnamed, own or problem.clean))


def _unnamed(word: re.Match[str]) -> str:
    # A capital marks a constant, a class or a word of SQL, and those tell fixes apart.
    return word[0] if keyword.iskeyword(word[0]) or word[0][0].isupper() else "_"


def _fraction(name: str) -> float:
    digest = hashlib.sha256(name.encode(errors="replace")).digest()
    return int.from_bytes(digest[:4]) / 2**32
