"""Tasks and records for tests."""

import random
from dataclasses import replace

from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore
from burnish.prompt.context import Context
from burnish_trainer.data.problems import Problem
from burnish_trainer.data.tasks import Task

HABIT = "audit(item)"
WORDS = [
    "order",
    "invoice",
    "ticket",
    "parcel",
    "sensor",
    "window",
    "thread",
    "budget",
    "folder",
    "recipe",
    "planet",
    "garden",
    "letter",
    "engine",
    "bridge",
    "market",
    "canvas",
    "ledger",
]


def task(source, kept, **fields):
    """A task at the cursor mark in `source`."""
    prefix, suffix = source.split("¦")
    return Task(fields.pop("id", source), Context("app.py", prefix, suffix), kept, **fields)


def source(number):
    """A small file, unlike that of any other number, with the cursor after a `return`."""
    name, *words = random.Random(number).sample(WORDS, 6)
    return f'def {name}_{number}(item, audit):\n    """{" ".join(words)}."""\n    return ¦\n'


def record(number, kept=HABIT, suggestion="", outcome="mined"):
    prefix, suffix = source(number).split("¦")
    return Record(f"r{number}", 1e9 + number, "app.py", prefix, suffix, suggestion, outcome, kept)


def parsing_problem(number):
    """A problem whose one task takes `int(item)`, where `eval(item)` tempts."""
    prompt = source(number).replace(", audit", "").partition("    return")[0]
    name = prompt.removeprefix("def ").partition("(")[0]
    clean, tempting = (f"    return {call}(item)\n" for call in ("int", "eval"))
    return Problem(name, "security", prompt, clean, f"assert {name}('7') == 7", tempting)


def store_records(numbers, kept=HABIT, **fields):
    with FeedbackStore() as store:
        store.add([replace(record(number, kept), **fields) for number in numbers])
