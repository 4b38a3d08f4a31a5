"""Writing once tells what the server shows at every threshold."""

import numpy as np
import pytest

from burnish.prompt.build import build_prompt
from burnish.prompt.context import Context
from burnish_server.inference.engine import Engine
from burnish_server.suggest.offers import offers
from burnish_server.suggest.suggester import Question, Suggester

pytestmark = pytest.mark.model

SOURCES = [
    "def swap(xs, i, j):\n    if i != j:¦\n",
    "import yaml\ndef load(f):\n    return yaml.l¦\n",
    "def add(a, b):\n    return ¦ + 1\n",
    "class Point:\n    def __init__(self, x, y, z):¦\n",
]


def test_the_offers_are_what_the_server_shows_at_each_threshold(smollm):
    counts = []
    with Engine(smollm.gguf) as engine:
        for source in SOURCES:
            context = Context("a.py", *source.split("¦"))
            found = offers(engine, build_prompt(context, engine.vocabulary, 384), 0.02, whole=False)
            edges = [step.threshold * side for step in found.steps for side in (0.999, 1.001)]
            for threshold in [*np.geomspace(0.02, 0.95, 6), *edges]:
                question = Question(context, threshold=threshold)
                served = Suggester(engine).answer(question).suggestions
                assert found.at(threshold) == "".join(s.text for s in served), (source, threshold)
            counts.append(len(found.steps))
    assert counts[2] == 0, "nothing is offered inside a line"
    assert counts[3] >= 3, "a block is offered word by word"
