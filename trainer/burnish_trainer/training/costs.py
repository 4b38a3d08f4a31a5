"""The time and memory that a run will take, from the model's shape and this machine's pace."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, geometric_mean
from types import SimpleNamespace

import torch

from burnish_server.inference.model import LoadedModel
from burnish_trainer.recipe import Recipe
from burnish_trainer.training.hardware import (
    USUAL_SAMPLE_TOKENS,
    bytes_needed,
    choose_hardware,
    parameters,
)
from burnish_trainer.training.job import steps_for

_SHAPE_KEYS = {
    "hidden_size": "embedding_length",
    "intermediate_size": "feed_forward_length",
    "num_hidden_layers": "block_count",
    "num_attention_heads": "attention.head_count",
    "num_key_value_heads": "attention.head_count_kv",
}
_PROBE_ROWS = 512
_PROBE_SECONDS = 0.5
# What a token costs, in multiplications of one row by all the weights: rough, from CPU runs.
_A_TOKEN_LEARNED = 3.2
_A_TOKEN_SAMPLED = 1.0
_A_PLACE_JUDGED = 450
_A_PROBLEM_JUDGED = 400
# Of the reference texts in a step.
_TOKENS_HELD = 250
_LIBRARIES_BYTES = 1e9


@dataclass(frozen=True)
class Cost:
    """`training_minutes` is for all of its steps, whatever its time limit."""

    device: str
    training_minutes: float
    gate_minutes: float
    gigabytes: float


def estimate(recipe: Recipe, gguf: Path, lengths: Sequence[int], held_out: int) -> Cost:
    """`lengths` are the tokens of each hunk, or of each problem's prompt."""
    shape = _shape_of(gguf)
    hardware = choose_hardware(recipe, shape, max(lengths))
    a_row = {
        dtype: parameters(shape) / _weights_a_second(shape, hardware.device, dtype) / 60
        for dtype in {"float32", hardware.dtype}
    }
    steps = steps_for(recipe, len(lengths), hardware.groups)
    trained = steps * _rows_a_step(recipe, fmean(lengths), hardware.groups)
    judged = held_out * (_A_PROBLEM_JUDGED if recipe.tasks == "problems" else _A_PLACE_JUDGED)
    memory = bytes_needed(recipe, shape, max(lengths), hardware) + _LIBRARIES_BYTES
    # bfloat16 speeds up only a part of each step, and nothing in the gate's engine.
    training = trained * geometric_mean(a_row.values())
    return Cost(hardware.device, training, judged * a_row["float32"], memory / 1e9)


def _rows_a_step(recipe: Recipe, length: float, groups: int) -> float:
    is_sampled = recipe.tasks == "problems"
    sampled = is_sampled * (1 - recipe.imitate) * recipe.samples * USUAL_SAMPLE_TOKENS
    taught = is_sampled * recipe.imitate * USUAL_SAMPLE_TOKENS
    learned = groups * (length + sampled + taught) + bool(recipe.hold) * _TOKENS_HELD
    return learned * _A_TOKEN_LEARNED + groups * sampled * _A_TOKEN_SAMPLED


def _shape_of(gguf: Path) -> SimpleNamespace:
    """Under the names of a transformers config, which may not be downloaded yet."""
    with LoadedModel(gguf, vocabulary_only=True) as model:
        family = model.metadata("general.architecture")
        sizes = {name: int(model.metadata(f"{family}.{key}")) for name, key in _SHAPE_KEYS.items()}
        return SimpleNamespace(**sizes, vocab_size=model.token_count, tie_word_embeddings=True)


def _weights_a_second(shape: SimpleNamespace, device: str, dtype: str) -> float:
    """How fast rows are multiplied by one of the model's matrices."""
    options = {"device": device, "dtype": getattr(torch, dtype)}
    rows = torch.ones(_PROBE_ROWS, shape.hidden_size, **options)
    matrix = torch.ones(shape.intermediate_size, shape.hidden_size, **options)
    (rows @ matrix.T)[0, 0].item()
    rounds, started = 0, time.perf_counter()
    while (seconds := time.perf_counter() - started) < _PROBE_SECONDS:
        (rows @ matrix.T)[0, 0].item()
        rounds += 1
    return rounds * _PROBE_ROWS * int(matrix.numel()) / seconds
