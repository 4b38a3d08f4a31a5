"""A name for an extracted block."""

import re
from collections.abc import Iterator

from burnish.quality.refactoring.blocks import Block
from burnish.quality.refactoring.draft import Draft
from burnish.quality.refactoring.effects import effects_of
from burnish.quality.refactoring.jobs import jobs_of
from burnish.quality.refactoring.topics import (
    Words,
    action_of,
    noun_of,
    topic_of,
)
from burnish.quality.syntax.source import NAME


def names_for(draft: Draft, block: Block, *, is_shared: bool = False) -> Iterator[str]:
    """Private names, the best first. If all are taken, its job is not told from another's."""
    about = next(filter(None, map(noun_of, (*block.outputs, *block.inputs))), ("rest",))
    topic = topic_of(draft.tree, block.run) or about
    jobs = [*jobs_of(draft, block, is_shared=is_shared)]
    first, *others = jobs or [_from_steps(draft, block) or ("process", *topic)]
    found = [first, (*first, *(word for word in topic if word not in first)), *others]
    is_camel = bool(re.fullmatch(r"_*[a-z]+(?:[A-Z][a-z\d]*)+", draft.function.name))
    names = [w[0] + "".join(map(str.title, w[1:])) if is_camel else "_".join(w) for w in found]
    return (f"_{name}" for name in names)


def free_name(text: str, names: Iterator[str]) -> str | None:
    taken = set(NAME.findall(text))
    return next((it for it in names if it not in taken), None)


def _from_steps(draft: Draft, block: Block) -> Words:
    """For repeated code, which is worth sharing though it does two things."""
    steps = [*dict.fromkeys(map(action_of, effects_of(draft.tree, block.run).actions))]
    return (*steps[0], "and", *steps[1]) if len(steps) == 2 and all(steps) else ()
