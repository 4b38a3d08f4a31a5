"""A training task, and how the user's records become tasks."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, replace

from burnish.feedback.record import NEXT_EDIT, Record
from burnish.prompt.context import Context
from burnish.prompt.stop import cut
from burnish.secrets.masking import MASK

# How the id of a whole function's task ends.
WHOLE = ":whole"

_OPENING = re.compile(r"""\s*[^\n(\[{"']*\(?""")
_MIN_HABIT = 4
_PLACES_FOR_A_HABIT = 3
_PLACE_CHARACTERS = 200


@dataclass(frozen=True)
class Task:
    """A place in a file, and the text that belongs there.

    `turned_down` is a suggestion that the user refused here. `habit` is the start of `kept`, if
    the user wrote the same at other places. With `tests`, `kept` is one of many right answers,
    and `rejected` may be another, which has a weakness.

    A record's `cluster` is its commit or sitting.
    """

    id: str
    context: Context
    kept: str
    turned_down: str = ""
    habit: str = ""
    tests: str = ""
    rejected: str = ""
    cluster: str = ""

    @property
    def answers(self) -> list[str]:
        """The texts that are known to be right here."""
        return [text for text in (self.kept, self.rejected) if text]

    @property
    def problem(self) -> str:
        """The id of the problem that it was cut from. A record is a problem of its own."""
        return problem_of(self.id) if self.tests else self.id

    @property
    def is_whole(self) -> bool:
        """Whether it asks for a function's whole body."""
        return bool(self.tests) and self.id.endswith(WHOLE)


def problem_of(task_id: str) -> str:
    """The id of the problem that a task was cut from."""
    return task_id.rpartition(":")[0]


def task_from(record: Record) -> Task | None:
    """The record's task, unless it says nothing of what the user wants."""
    # Where a secret was masked, the kept text is not what the user wrote.
    if record.kept is None or MASK in record.kept:
        return None
    if record.edit:
        return _task_from_edit(record, record.kept)
    kept = cut(record.prefix, record.suffix, record.kept).text
    kept = kept if kept.strip() else ""
    # A suggestion that the user went on to write by hand was not wrong.
    refused = record.outcome in ("rejected", "undone") and not kept.startswith(record.suggestion)
    if not kept and not refused:
        return None
    return Task(record.id, record.context, kept, record.suggestion if refused else "")


def _task_from_edit(record: Record, kept: str) -> Task | None:
    """To write the first changed line as a kept fix or rewrite has it. The rest stands below.

    A refused one leaves the finding in place, and a next edit only copies what was typed.
    """
    if record.outcome not in ("accepted", "changed") or (record.edit or "").startswith(NEXT_EDIT):
        return None
    line = kept.partition("\n")[0]
    line = cut(record.prefix, kept[len(line) :] + record.suffix, line).text
    context = replace(record.context, suffix=kept[len(line) :] + record.suffix)
    return Task(record.id, context, line) if line.strip() else None


def with_habits(tasks: Sequence[Task]) -> list[Task]:
    """Mark the tasks whose kept text, up to its first argument, recurs at different places."""
    places = defaultdict(set)
    for task in tasks:
        above = task.context.prefix[-_PLACE_CHARACTERS:].rpartition("\n")[0]
        places[_opening(task.kept)].add((task.context.path, above))
    habits = {
        opening
        for opening, found in places.items()
        if len(opening) >= _MIN_HABIT and len(found) >= _PLACES_FOR_A_HABIT
    }
    return [
        replace(task, habit=opening) if (opening := _opening(task.kept)) in habits else task
        for task in tasks
    ]


def _opening(text: str) -> str:
    match = _OPENING.match(text)
    return match[0].strip() if match else ""


def digest(tasks: Iterable[Task]) -> str:
    """A fingerprint of the tasks and their order. A sitting may grow, so clusters are left out."""
    hashed = hashlib.sha256()
    for task in tasks:
        hashed.update(json.dumps(astuple(task)[:-1]).encode())
    return hashed.hexdigest()
