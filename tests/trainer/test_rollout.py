"""A run's supervised examples, where a sample is broken off, and which prompts start alike."""

from dataclasses import replace

import pytest

from burnish_server.inference.vocabulary import LlamaVocabulary
from burnish_trainer.data.prompts import prompt_for, prompts_for
from burnish_trainer.evaluation.bodies import Body
from burnish_trainer.recipe import load_recipe
from burnish_trainer.rewards.functions import reward_tested_group
from burnish_trainer.training.examples import example_for
from burnish_trainer.training.reference_texts import reference_texts
from burnish_trainer.training.rollout import _Attempt
from tests.trainer.places import task

WEIGHTS = load_recipe("quality").rewards
FETCH = "from urllib.request import urlopen\n\n\ndef fetch(url):\n    return ¦\n"
FILL_IN = task(
    FETCH, "urlopen(url, timeout=9).read()", tests="pass", rejected="urlopen(url).read()"
)
BLOCK = task("def total(items):\n    ¦\n", "first = items[0]\n    return first + 1")


@pytest.fixture
def vocabulary(smollm):
    return LlamaVocabulary.load(smollm.gguf)


def example(place, vocabulary, weights=WEIGHTS):
    def earned(texts):
        return [it.total(weights) for it in reward_tested_group(place, texts, [1.0] * len(texts))]

    return example_for(place, prompt_for(place, vocabulary, None), vocabulary, earned)


def text_at(indexes, found, vocabulary):
    return vocabulary.decode([found.tokens[index] for index in indexes])


def test_of_a_problem_only_what_the_quality_reward_prefers_is_taught(vocabulary):
    found = example(FILL_IN, vocabulary)
    assert text_at(found.targets, found, vocabulary) == b", timeout=9)."
    assert text_at(found.kl_at, found, vocabulary).endswith(b"return urlopen(urlread()\n")
    assert example(FILL_IN, vocabulary, WEIGHTS.model_copy(update={"quality": 0.0})) is None


def test_a_whole_function_is_taught_past_its_blank_lines(vocabulary):
    body = "first = items[0]\n\n    return sum(items, first)"
    whole = replace(BLOCK, id="total:whole", tests="pass", kept=body)
    found = example(whole, vocabulary)
    sample = Body(prompt_for(whole, vocabulary, None), vocabulary)
    for index in found.targets:
        sample.push(found.tokens[index])
    assert sample.done
    assert sample.fitted() == body


def test_a_reference_text_covers_the_body_of_a_longer_function(vocabulary, tmp_path, monkeypatch):
    header = 'def f(x):\n    """Add up."""\n'
    (tmp_path / "a.py").write_text(f"{header}    y = x\n    return y\n{header}    return x\n")
    (tmp_path / "broken.py").write_text("def (")
    monkeypatch.setattr("sysconfig.get_path", lambda _: str(tmp_path))
    (found,) = reference_texts(vocabulary, seed=0)
    assert vocabulary.decode(found.tokens).decode().endswith(f"{header}    y = x\n    return y")
    assert text_at(found.kl_at, found, vocabulary).strip() == b"y = x\n    return y"
    assert not found.targets


def attempt(kind, text, vocabulary, limit):
    sample = kind(prompt_for(BLOCK, vocabulary, None), vocabulary, limit)
    for token in vocabulary.encode(f" {text}"):
        if not sample.done:
            sample.push(token)
    return sample.fitted()


def test_a_sample_pays_for_running_on(vocabulary):
    running_on = attempt(_Attempt, BLOCK.kept + "\n    print(" + "first, " * 20, vocabulary, 25)
    assert running_on.startswith(BLOCK.kept + "\n    print(first")


def test_a_whole_body_goes_past_a_blank_line_and_ends_with_its_function(vocabulary):
    body = BLOCK.kept.replace("\n", "\n\n")
    assert attempt(Body, f"{body}\n\nprint(total([1]))", vocabulary, 80) == body


def test_neighbouring_places_share_their_prompt_and_distant_ones_do_not(vocabulary):
    lines = [f"value_{n} = compute({n})\n" for n in range(300)]
    places = [task("".join(lines[:count]) + "a = ¦\n", "1") for count in (200, 202, 300)]
    first, near, far = prompts_for(places, vocabulary, None)
    assert first.context.window.start > 0
    assert near.tokens[:200] == first.tokens[:200]
    assert far == prompt_for(places[2], vocabulary, None)
