"""The policy that a personal run trains is the one that is served."""

import math

import pytest
import torch

from burnish.prompt.build import build_prompt
from burnish_server.inference.engine import Engine
from burnish_server.models.files import weights_folder
from burnish_server.models.progress import TerminalReporter
from burnish_server.suggest.generate import generate
from burnish_trainer.data.hunk_examples import hunk_examples
from burnish_trainer.recipe import load_recipe
from burnish_trainer.rewards.stops import looks_along
from burnish_trainer.training.fit import load_policy
from burnish_trainer.training.hunk_loss import hunk_loss
from burnish_trainer.training.predictions import predict
from tests.trainer.places import task

SOURCE = """class Box:
    def __init__(self, width, height, depth):
        self.width = width
        self.height = height
        ¦
"""
GRPO = load_recipe("personal").model_copy(update={"add_kept": "never", "samples": 256})
pytestmark = pytest.mark.model


@pytest.fixture(scope="module")
def served(smollm):
    with Engine(smollm.gguf) as engine:
        yield engine


@pytest.fixture
def policy(smollm):
    return load_policy(weights_folder(smollm.name, TerminalReporter()), None, GRPO, "float32")


def example_of(kept, vocabulary):
    (example,) = hunk_examples([task(SOURCE, kept)], [], vocabulary, 512)
    return example


def stops_at_the_cursor(policy, example, vocabulary):
    """The probability of each suggestion there, by its length."""
    with torch.no_grad():
        found = predict(policy, example.tokens, [example.lines[-1].tokens], vocabulary)
    look = looks_along(found.lines[0])[0]
    scores = found.scores_of([[look]]).tolist()
    return {stop.keys: math.exp(score) for stop, score in zip(look.stops, scores, strict=True)}


def test_one_pass_gives_the_suggestions_that_the_server_would_show(policy, served):
    example = example_of("self.depth = depth", served.vocabulary)
    prompt = build_prompt(example.hunk.tasks[0].context, served.vocabulary, 512)
    steps = {len(it.text): it.threshold for it in reversed(generate(served, prompt).steps)}
    assert stops_at_the_cursor(policy, example, served.vocabulary) == pytest.approx(steps, abs=0.04)
    assert len(steps) >= 4


@pytest.mark.parametrize(("kept", "sign"), [("self.depth = depth", 1), ("self.size = depth", -1)])
def test_grpo_alone_goes_further_where_it_is_right_and_stops_where_it_is_not(
    policy, served, kept, sign
):
    vocabulary = served.vocabulary
    probe, example = (example_of(it, vocabulary) for it in ("self.depth = depth", kept))
    before = stops_at_the_cursor(policy, probe, vocabulary)[len("self.depth")]
    hunk_loss(policy, example, vocabulary, GRPO, supervised=False).loss.backward()
    torch.optim.Adam([it for it in policy.parameters() if it.requires_grad], lr=5e-5).step()
    after = stops_at_the_cursor(policy, probe, vocabulary)[len("self.depth")]
    assert sign * (after - before) > 0


def test_a_line_where_the_user_only_refused_is_not_taught_as_finished(policy, served):
    refusal = task("def size(box):\n    return ¦\n", "", turned_down="box.width")
    (example,) = hunk_examples([refusal], [], served.vocabulary, 512)
    with torch.no_grad():
        assert hunk_loss(policy, example, served.vocabulary, GRPO, supervised=True).loss == 0


def test_with_a_focus_a_surprise_pulls_less_unless_it_is_a_habit(policy, served):
    def loss(focus, habit=""):
        kept = task("x = ¦\n", "oct(7)", habit=habit)
        (example,) = hunk_examples([kept], [], served.vocabulary, 512)
        recipe = GRPO.model_copy(update={"focus": focus})
        with torch.no_grad():
            return hunk_loss(policy, example, served.vocabulary, recipe, supervised=True).loss

    assert 3 * loss(0.5) < loss(0) == loss(0.5, "oct(")
