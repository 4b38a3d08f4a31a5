"""Running each prompt once must change nothing but the cost."""

import pytest
import torch
from datasets import Dataset
from transformers import AutoTokenizer
from trl import GRPOTrainer

from burnish_trainer.recipe import load_recipe
from burnish_trainer.training.examples import SupervisedExample
from burnish_trainer.training.fit import load_policy
from burnish_trainer.training.grpo import SharedPromptTrainer, grpo_config
from burnish_trainer.training.hardware import Hardware, choose_device
from burnish_trainer.training.sampling import sample_groups
from burnish_trainer.training.sft import mean_kl, supervised_loss

pytestmark = pytest.mark.filterwarnings("ignore:You are using 'rollout_func'")

RECIPE = load_recipe("personal").model_copy(update={"samples": 4})
DEVICE = choose_device(RECIPE)
# The second is unrelated. The third goes on from the first as one of its samples does.
PROMPTS = [list(range(20, 57)), list(range(300, 311)), [*range(20, 57), 5, 6]]
# Twins, shared starts, one that is the start of another, and a single token.
GROUPS = [
    [[5, 6, 7, 8], [5, 6, 7, 8], [5, 6, 9], [11]],
    [[7, 8], [7, 8, 9, 10, 11, 12], [3, 8, 9], [4, 4, 4]],
    [[7, 8, 2], [9], [12, 13], [7, 7]],
]
SPREAD = [1.0, 0.9, 0.0, 0.3, 0.2, 0.8, 0.1, 0.0, 0.5, 0.0, 1.0, 0.2]


class Stock(GRPOTrainer):
    def _send_telemetry(self):
        pass


def policy(folder):
    """With an adapter that already does something, so that both of its halves get gradients."""
    model = load_policy(folder, None, RECIPE, "float32")
    for name, weights in model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weights, std=0.05)
    return model


def make_trainer(kind, folder, tmp_path, rewards, *, save_memory=False, updates=1, steps=1):
    count = len(rewards[0]) // 4
    recipe = RECIPE.model_copy(update={"updates": updates, "learning_rate": 5e-4})
    rollout = {
        "prompt_ids": [prompt for prompt in PROMPTS[:count] for _ in range(4)],
        "completion_ids": [sample for group in GROUPS[:count] for sample in group],
        "logprobs": None,
    }
    return kind(
        model=policy(folder),
        args=grpo_config(recipe, Hardware(DEVICE, "float32", count, save_memory), steps, tmp_path),
        processing_class=AutoTokenizer.from_pretrained(folder),
        train_dataset=Dataset.from_dict({"prompt": ["x"] * count * steps}),
        rollout_func=lambda prompts, trainer: rollout,
        reward_funcs=lambda trainer_state, **_: rewards[trainer_state.global_step % len(rewards)],
    )


def steps_of(trainer):
    """Train, and give each step's loss, its gradients, and the weights that it began with."""
    seen = []
    training_step = trainer.training_step

    def watched(model, *arguments):
        loss = training_step(model, *arguments)
        trained = [p for p in model.parameters() if p.requires_grad]
        gradients = [p.grad.flatten() for p in trained if p.grad is not None]
        weights = torch.cat([p.detach().flatten() for p in trained])
        seen.append((loss.item(), torch.cat(gradients) if gradients else None, weights))
        return loss

    trainer.training_step = watched
    trainer.train()
    return seen


def assert_same(ours, theirs):
    for (loss, gradients, _), (stock_loss, stock_gradients, _) in zip(ours, theirs, strict=True):
        assert stock_gradients.norm() > 0.1
        assert loss == pytest.approx(stock_loss, abs=1e-4)
        assert (gradients - stock_gradients).norm() < 1e-3 * stock_gradients.norm()


@pytest.fixture(params=["one row", "several rows"])
def layout(request, monkeypatch):
    if request.param == "several rows":
        monkeypatch.setattr("burnish_trainer.training.prefix_tree._SHARED_ROW_TOKENS", 0)


@pytest.mark.parametrize("save_memory", [False, True])
def test_loss_and_gradients_equal_those_of_stock_trl(teachable, tmp_path, save_memory, layout):
    ours = make_trainer(SharedPromptTrainer, teachable, tmp_path, [SPREAD], save_memory=save_memory)
    stock = make_trainer(Stock, teachable, tmp_path, [SPREAD])
    assert_same(steps_of(ours), steps_of(stock))
    entropies = [trainer.state.log_history[0]["entropy"] for trainer in (ours, stock)]
    assert entropies[0] == pytest.approx(entropies[1], rel=1e-4)


def test_a_second_update_on_the_same_samples_is_clipped_as_in_stock_trl(teachable, tmp_path):
    ours, stock = (
        make_trainer(kind, teachable, tmp_path, [SPREAD], updates=2, steps=2)
        for kind in (SharedPromptTrainer, Stock)
    )
    assert_same(steps_of(ours), steps_of(stock))
    assert ours.state.log_history[1]["clip_ratio/region_mean"] > 0


def test_the_model_reads_each_prompt_and_each_shared_start_once(teachable, tmp_path):
    trainer = make_trainer(SharedPromptTrainer, teachable, tmp_path, [SPREAD])
    shapes = []
    embedding = trainer.model.get_input_embeddings()
    embedding.register_forward_hook(lambda _, inputs, __: shapes.append(tuple(inputs[0].shape)))
    trainer.train()
    assert shapes == [(1, (len(PROMPTS[0]) + 3) + (len(PROMPTS[1]) + 9) + 2)]


def test_a_group_with_no_spread_is_as_if_it_were_not_there(teachable, tmp_path):
    ours = make_trainer(SharedPromptTrainer, teachable, tmp_path, [SPREAD[:4] + [0.7] * 4])
    assert_same(steps_of(ours), steps_of(make_trainer(Stock, teachable, tmp_path, [SPREAD[:4]])))


def test_a_step_with_no_spread_leaves_the_weights_alone(teachable, tmp_path):
    rewards = [SPREAD, [0.7] * 12]
    seen = steps_of(make_trainer(SharedPromptTrainer, teachable, tmp_path, rewards, steps=3))
    first, second, third = (weights for _, _, weights in seen)
    assert not torch.equal(first, second)
    assert torch.equal(second, third)


def test_a_sample_that_was_not_judged_is_neither_rewarded_nor_punished(teachable, tmp_path):
    ours = make_trainer(SharedPromptTrainer, teachable, tmp_path, [[1.0, 0.8, None, 0.6]])
    stock = make_trainer(Stock, teachable, tmp_path, [[1.0, 0.8, 0.8, 0.6]])
    assert_same(steps_of(ours), steps_of(stock))


def test_no_usage_report_is_sent(teachable, tmp_path, monkeypatch):
    sent = []
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr("trl.trainer.base_trainer.send_telemetry", lambda **r: sent.append(r))
    make_trainer(SharedPromptTrainer, teachable, tmp_path, [SPREAD])
    assert not sent
    make_trainer(GRPOTrainer, teachable, tmp_path, [SPREAD])
    assert sent


class Forced:
    """Starts with a given token, and then follows the model."""

    def __init__(self, first, length):
        self.first, self.length, self.tokens, self.done = first, length, [], False

    def allowed(self):
        return None if self.tokens else [self.first]

    def push(self, token):
        self.tokens.append(token)
        self.done = len(self.tokens) == self.length


def test_samples_that_share_a_cache_see_only_their_own_tokens(teachable, layout):
    model = policy(teachable).to(DEVICE)
    groups = [
        [Forced(first, length) for first, length in zip((7, 41, 7), lengths, strict=True)]
        for lengths in ((2, 9, 5), (1, 3, 12), (4, 2, 6))
    ]
    sample_groups(model, PROMPTS, groups, temperature=1e-5)
    for prompt, group in zip(PROMPTS, groups, strict=True):
        for sample in group:
            alone = torch.tensor([prompt + sample.tokens], device=DEVICE)
            likeliest = model(alone).logits[0, len(prompt) : -1].argmax(-1).tolist()
            assert len(sample.tokens) == sample.length
            assert sample.tokens == [sample.first, *likeliest]


def test_tokens_are_drawn_as_often_as_the_model_expects_them(teachable):
    model = policy(teachable).to(DEVICE)
    samples = [Forced(7, 2) for _ in range(2000)]
    sample_groups(model, PROMPTS[:1], [samples], temperature=0.5)
    logits = model(torch.tensor([[*PROMPTS[0], 7]], device=DEVICE)).logits[0, -1]
    expected = (logits / 0.5).softmax(-1).cpu()
    drawn = torch.tensor([sample.tokens[1] for sample in samples]).bincount(minlength=len(expected))
    assert expected.max() > 0.05
    assert (drawn / len(samples) - expected).abs().max() < 0.03


def test_the_loss_of_examples_is_that_of_each_in_a_row_of_its_own(teachable, layout):
    model = policy(teachable).to(DEVICE)
    kept = SupervisedExample((*PROMPTS[0], 5, 6, 7), range(37, 40))
    fix = SupervisedExample((*PROMPTS[2], 9, 8, 3), range(39, 41), (37, 38, 41), weight=0.5)

    def predicted(example):
        row = torch.tensor([example.tokens], device=DEVICE)
        return model(row).logits[0].log_softmax(-1).roll(1, 0)

    with torch.no_grad(), model.disable_adapter():
        base = predicted(fix)[list(fix.kl_at)]
    kl = (base.exp() * (base - predicted(fix)[list(fix.kl_at)])).sum()
    surprise = -sum(
        example.weight * predicted(example)[at, example.tokens[at]]
        for example in (kept, fix)
        for at in example.targets
    )
    assert kl > 0.1
    expected = (surprise + 3 * kl) / 4
    assert supervised_loss(model, model, [kept, fix]).item() == pytest.approx(expected.item(), 1e-4)
    assert mean_kl(model, [fix]).item() == pytest.approx(kl.item() / 3, 1e-4)
