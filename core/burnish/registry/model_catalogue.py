"""The base models that Burnish knows by a short name."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Entry:
    """`weights` is the hub repository that training reads. With no GGUF one, it is converted.

    Serving and training need a GPU of so many gigabytes, or none. Training holds 16-bit weights
    and their activations beside the served model.
    """

    name: str
    weights: str
    megabytes: int
    summary: str
    gguf_repo: str = ""
    gguf_file: str = ""
    gpu_to_serve: int = 0
    gpu_to_train: int = 0


def _qwen(size: str, megabytes: int, to_serve: int = 0, to_train: int = 0) -> Entry:
    return Entry(
        name=f"qwen2.5-coder-{size.lower()}",
        weights=f"Qwen/Qwen2.5-Coder-{size}",
        megabytes=megabytes,
        summary=f"for a GPU with {to_serve} GB" if to_serve else "for a CPU",
        gpu_to_serve=to_serve,
        gpu_to_train=to_train,
        gguf_repo=f"ggml-org/Qwen2.5-Coder-{size}-Q8_0-GGUF",
        gguf_file=f"qwen2.5-coder-{size.lower()}-q8_0.gguf",
    )


SMALL = _qwen("0.5B", 531)
MEDIUM = _qwen("1.5B", 1650, to_serve=4, to_train=8)
LARGE = _qwen("7B", 8100, to_serve=12, to_train=32)
FALLBACK = Entry(
    "smollm2-135m", "HuggingFaceTB/SmolLM2-135M-Instruct", 271, "reads no text after the cursor"
)
SECOND = replace(
    FALLBACK, name="smollm2-360m", weights="HuggingFaceTB/SmolLM2-360M-Instruct", megabytes=726
)
CATALOGUE = {entry.name: entry for entry in (SMALL, MEDIUM, LARGE, FALLBACK, SECOND)}


def model_for(gpu_bytes: int) -> Entry:
    """The largest model that a GPU of this size serves."""
    return next(it for it in (LARGE, MEDIUM, SMALL) if _has(gpu_bytes, it.gpu_to_serve))


def too_large_to_train(entry: Entry, gpu_bytes: int) -> str | None:
    """The warning for a model that a GPU of this size serves, but does not train."""
    if not gpu_bytes or _has(gpu_bytes, entry.gpu_to_train):
        return None
    fitting = next(it for it in (MEDIUM, SMALL) if _has(gpu_bytes, it.gpu_to_train))
    return (
        f"{entry.name} is too large to train here: that takes a GPU with {entry.gpu_to_train} GB. "
        f"To train, choose a smaller one first: `burnish models use {fitting.name}`."
    )


def _has(gpu_bytes: int, gigabytes: int) -> bool:
    """A card that is sold with 12 GB reports a little under 12 GiB."""
    return gpu_bytes >= gigabytes * 10**9
