"""Choose the device, the number type and the batch that this machine can train with."""

import gc
from dataclasses import dataclass
from typing import Any

import torch

from burnish.errors import BurnishError
from burnish.system.gpu import why_no_gpu_here
from burnish.system.resources import free_memory
from burnish_trainer.recipe import Recipe

USUAL_SAMPLE_TOKENS = 32
_SAMPLES_A_STEP = 32
# Other programs need the machine's memory, and seldom a card's.
_MEMORY_SHARE = {"cpu": 0.5, "mps": 0.5, "cuda": 0.8}
_SAVING = 4
_GB = 1e9


@dataclass(frozen=True)
class Hardware:
    """`groups` is the number of prompts in a step, for each process."""

    device: str
    dtype: str
    groups: int
    save_memory: bool


def choose_device(recipe: Recipe) -> str:
    """The recipe's device, or the best one present."""
    if refusal := why_no_gpu_here():
        if recipe.device not in ("auto", "cpu"):
            raise BurnishError(
                f"the recipe asks for the device '{recipe.device}', but {refusal}. "
                'Set device = "auto".'
            )
        return "cpu"
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if recipe.device == "auto":
        return next(name for name, found in present.items() if found)
    if not present[recipe.device]:
        raise BurnishError(
            f"the recipe asks for the device '{recipe.device}', which torch {torch.__version__} "
            'does not find here. Set device = "auto", or install a torch built for it.'
        )
    return recipe.device


def choose_hardware(recipe: Recipe, config: Any, prompt_tokens: int) -> Hardware:
    """Settle what the recipe leaves open, for a model with this transformers config."""
    device = choose_device(recipe)
    dtype = _fastest_dtype(device) if recipe.dtype == "auto" else recipe.dtype
    share, free = recipe.memory_share or _MEMORY_SHARE[device], _free_memory(device)

    def needed(groups: int, *, save_memory: bool = False) -> int:
        hardware = Hardware(device, dtype, groups, save_memory)
        return bytes_needed(recipe, config, prompt_tokens, hardware)

    if (least := needed(1, save_memory=True)) > free * share:
        raise BurnishError(
            f"training needs {least / _GB:.1f} GB as {dtype}, and may take {share:.0%} of the "
            f"{free / _GB:.1f} GB of {device} memory that is free. Close other programs, raise "
            "`memory_share` in a recipe, or choose a smaller model with `burnish models use`."
        )
    fitting = (
        it for it in range(_SAMPLES_A_STEP // recipe.samples, 0, -1) if needed(it) <= free * share
    )
    groups = recipe.groups or next(fitting, 1)
    is_tight = needed(groups) > free * share
    return Hardware(
        device, dtype, groups, is_tight if recipe.save_memory is None else recipe.save_memory
    )


def bytes_needed(recipe: Recipe, config: Any, prompt_tokens: int, hardware: Hardware) -> int:
    """Roughly what the backward pass holds: weights, activations, and float32 logits."""
    size = getattr(torch, hardware.dtype).itemsize
    a_token = config.num_hidden_layers * (20 * config.hidden_size + 6 * config.intermediate_size)
    # With activations computed again, about one layer's are held at a time.
    a_token = a_token * size // (_SAVING if hardware.save_memory else 1)
    if recipe.tasks == "feedback":  # Hunks go one at a time, and their samples add no token.
        tokens = with_logits = prompt_tokens
    else:
        with_logits = hardware.groups * recipe.samples * USUAL_SAMPLE_TOKENS
        tokens = hardware.groups * prompt_tokens + with_logits
    return int(parameters(config) * size + tokens * a_token + with_logits * config.vocab_size * 16)


def release_memory() -> None:
    """Give back what torch has cached, so that the engine finds room on the GPU."""
    gc.collect()
    if torch.cuda.is_initialized():
        torch.cuda.empty_cache()
    elif torch.backends.mps.is_available():
        torch.mps.empty_cache()


def _fastest_dtype(device: str) -> str:
    """bfloat16 only where there are instructions for it: emulated, it is far slower."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device == "mps":
        native = torch.backends.mps.is_macos_or_newer(14, 0)
    else:
        features = torch.cpu.get_capabilities()
        native = features.get("avx512_bf16") or features.get("amx_bf16")
    return "bfloat16" if native else "float32"


def _free_memory(device: str) -> int:
    if device == "cuda":
        return int(torch.cuda.mem_get_info()[0])
    return free_memory()


def parameters(config: Any) -> int:
    """How many weights the model has."""
    width = config.hidden_size
    attention = 2 * width * (1 + config.num_key_value_heads / config.num_attention_heads)
    layer = width * (attention + 3 * config.intermediate_size)
    embeddings = config.vocab_size * width * (1 if config.tie_word_embeddings else 2)
    return int(config.num_hidden_layers * layer + embeddings)
