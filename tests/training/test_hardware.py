"""The batch and the device that a run chooses."""

import pytest
from transformers import Qwen2Config

from burnish.errors import BurnishError
from burnish_trainer.recipe import load_recipe
from burnish_trainer.training import hardware

HALF_A_BILLION = Qwen2Config(
    hidden_size=896,
    intermediate_size=4864,
    num_hidden_layers=24,
    num_attention_heads=14,
    num_key_value_heads=2,
    tie_word_embeddings=True,
)


@pytest.fixture
def choose(monkeypatch):
    def choose(gigabytes, **keys):
        monkeypatch.setattr(hardware, "free_memory", lambda: gigabytes * 10**9)
        keys = {"device": "cpu", "dtype": "float32", **keys}
        recipe = load_recipe("quality").model_copy(update=keys)
        return hardware.choose_hardware(recipe, HALF_A_BILLION, 400)

    return choose


def test_a_run_plans_for_half_of_the_free_memory(choose):
    assert choose(24) == choose(12, memory_share=1)
    assert 1 <= choose(12).groups < choose(24).groups


def test_a_model_that_needs_more_than_its_share_is_refused_with_the_way_out(choose):
    with pytest.raises(BurnishError, match=r"50% of the 4\.0 GB.*memory_share"):
        choose(4)
    assert choose(4, memory_share=0.9).save_memory


def test_the_gpu_can_be_turned_off(choose, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setenv("BURNISH_GPU", "0")
    assert choose(24, device="auto").device == "cpu"
    with pytest.raises(BurnishError, match="BURNISH_GPU"):
        choose(24, device="cuda")
