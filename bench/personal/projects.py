"""Seeded projects, put together from model-written fragments. A file has each habit once."""

import random
import re
import tomllib
from pathlib import Path
from string import Template

from bench.personal.corpus import Corpus, Stretch, pauses_in

NAMES = ("habits", "weak")
_FILES = 80
_HABITS_A_FUNCTION = 2
# The typist pauses on every line with a habit, and on this share of the others.
_PLAIN_SHARE = 0.4
_MARK = "¦"


def fragments(name):
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def project(name):
    """The typed and the held-out files take their domain words from different lists."""
    common, own = fragments("surroundings"), fragments(name)
    sides = [
        [
            _file(f"{name}:{side}:{number}", number, common, common[side] | common["names"], own)
            for number in range(_FILES)
        ]
        for side in ("typed", "held_out")
    ]
    files = {"app/__init__.py": ""} | {s.name: s.text for side in sides for s in side}
    words = {habit: fields.get("words", []) for habit, fields in own["habits"].items()}
    return Corpus(files | own.get("files", {}), *sides, words)


def _file(seed, number, common, words, own):
    chance = random.Random(seed)
    topic = chance.choice(words["noun"])
    in_class = chance.random() < 0.4
    lines = [(line, None) for line in own["imports"].splitlines()]
    if in_class:
        header = f"class {topic.title()}{chance.choice(common['roles'])}:"
        lines += [(line, None) for line in ("", "", header)]
    habits = chance.sample(sorted(own["habits"]), len(own["habits"]))
    for at in range(0, len(habits), _HABITS_A_FUNCTION):
        chosen = {name: own["habits"][name] for name in habits[at : at + _HABITS_A_FUNCTION]}
        body = _function(chance, common, words, chosen, in_class)
        lines += [("", None)] * (bool(at) if in_class else 2)
        lines += [("    " * in_class + line, habit) for line, habit in body]
    return _stretch(f"app/{topic}_{number}.py", lines, chance)


def _function(chance, common, words, habits, in_class):
    """Lines, each with the habit whose fragment it is from, or "" if it is from none."""
    values = {key: chance.choice(options) for key, options in words.items()}
    values["other"] = chance.choice([n for n in words["noun"] if n != values["noun"]])
    values["function"] = Template(chance.choice(common["functions"])).substitute(values)
    parts = [(chance.choice(habit["shapes"]), name) for name, habit in habits.items()]
    for filler in chance.sample(common["fillers"], chance.choice([0, 1, 1, 2])):
        parts.insert(chance.randint(0, len(parts)), (filler, ""))
    parts.append((chance.choice(common["endings"]), ""))
    body = [
        ("    " + line, name)
        for shape, name in parts
        for line in Template(Template(shape).substitute(values)).substitute(values).splitlines()
    ]
    used = "\n".join(line for line, _ in body)
    given = [Template(name).substitute(values) for name in common["parameters"]]
    parameters = ["self"] * in_class + [name for name in given if _is_read(name, used)]
    return [(f"def {values['function']}({', '.join(parameters)}):", ""), *body]


def _is_read(name, body):
    return re.search(rf'(?<![\w."/]){name}\b', body) is not None


def _stretch(name, lines, chance):
    text, pauses, habits = "", [], {}
    for marked, habit in lines:
        line = marked.replace(_MARK, "")
        if _MARK in marked:
            place = len(text) + marked.index(_MARK)
            habits[place] = habit
            first, *within = pauses_in(line, len(text), chance)
            pauses += [first, *within] if place == first else [first, place]
        elif habit is not None and chance.random() < _PLAIN_SHARE:
            pauses += pauses_in(line, len(text), chance)
        text += line + "\n"
    return Stretch(name, text, tuple(pauses), habits)
