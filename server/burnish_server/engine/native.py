"""llama.cpp's model and context, owned by Python objects. Neither is safe to share by threads."""

import ctypes
import os
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

import llama_cpp as llama
import numpy as np
from numpy.typing import NDArray

from burnish.errors import BurnishError

Scores = NDArray[np.float32]

_LOG_LEVEL_ERROR = 4
_MEND_MODEL = (
    "`burnish models pull` replaces a damaged file that Burnish fetched or converted, and "
    "`burnish models use` chooses another model."
)
_errors: deque[str] = deque(maxlen=8)


@dataclass(frozen=True)
class ContextOptions:
    """What can be varied for speed."""

    threads: int
    flash_attention: bool = True
    batch: int = 64


@cache
def _start_library() -> object:
    """Keep llama.cpp off stderr, but hold on to its errors for our own messages."""

    def keep_errors(level: int, text: bytes, _data: object) -> None:
        if level == _LOG_LEVEL_ERROR:
            _errors.append(text.decode(errors="replace").strip())

    callback = llama.llama_log_callback(keep_errors)
    llama.llama_log_set(callback, None)
    llama.llama_backend_init()
    return callback


def _first_error() -> str:
    return _errors[0].partition(": ")[2].rstrip(".") if _errors else "llama.cpp gave no reason"


def has_gpu() -> bool:
    """Whether this build of llama.cpp has a GPU to run on."""
    _start_library()
    return bool(llama.llama_supports_gpu_offload())


class NativeModel:
    """Weights and vocabulary, on the GPU where there is one."""

    def __init__(self, path: Path, *, vocabulary_only: bool = False) -> None:
        _start_library()
        _errors.clear()
        options = llama.llama_model_default_params()
        options.vocab_only = vocabulary_only
        options.n_gpu_layers = -1 if has_gpu() else 0
        self.path = path
        self.handle = llama.llama_model_load_from_file(os.fsencode(path), options)
        if not self.handle:
            raise BurnishError(f"cannot load the model {path}: {_first_error()}. {_MEND_MODEL}")
        self.vocabulary = llama.llama_model_get_vocab(self.handle)
        self.token_count: int = llama.llama_vocab_n_tokens(self.vocabulary)
        self.trained_length: int = llama.llama_model_n_ctx_train(self.handle)

    def metadata(self, key: str) -> str:
        """One value of the file's header, or an empty text."""
        buffer = ctypes.create_string_buffer(256)
        llama.llama_model_meta_val_str(self.handle, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def close(self) -> None:
        """Free the model and its adapters."""
        if self.handle:
            llama.llama_model_free(self.handle)
            self.handle = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class NativeContext:
    """`slots` separate KV caches, of `length` tokens each."""

    def __init__(
        self, model: NativeModel, options: ContextOptions, slots: int, length: int
    ) -> None:
        _errors.clear()
        settings = llama.llama_context_default_params()
        settings.n_ctx = slots * length
        settings.n_seq_max = slots
        # In one shared cache, attention would walk over every other file's tokens too.
        settings.kv_unified = False
        settings.n_batch = settings.n_ubatch = options.batch
        settings.n_threads = settings.n_threads_batch = options.threads
        settings.flash_attn_type = (
            llama.LLAMA_FLASH_ATTN_TYPE_AUTO
            if options.flash_attention
            else llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        )
        self._model = model
        self._adapter: Any = None
        self._handle = llama.llama_init_from_model(model.handle, settings)
        if not self._handle:
            raise BurnishError(
                f"cannot start the model {model.path}: {_first_error()}. "
                "Free some memory, or choose a smaller model with `burnish models use`."
            )
        self._memory = llama.llama_get_memory(self._handle)
        self._batch = llama.llama_batch_init(options.batch, 0, 1)

    def decode(self, slot: int, position: int, tokens: Sequence[int], outputs: int) -> list[Scores]:
        """Read one batch. Gives the logits after its last `outputs` tokens, until the next call."""
        batch, count = self._batch, len(tokens)
        batch.n_tokens = count
        for index, token in enumerate(tokens):
            batch.token[index] = token
            batch.pos[index] = position + index
            batch.n_seq_id[index] = 1
            batch.seq_id[index][0] = slot
            batch.logits[index] = index >= count - outputs
        _errors.clear()
        if llama.llama_decode(self._handle, batch):
            raise BurnishError(f"the model failed: {_first_error()}. Try again.")
        shape = (self._model.token_count,)
        rows = (llama.llama_get_logits_ith(self._handle, i) for i in range(count - outputs, count))
        logits = [np.ctypeslib.as_array(row, shape) for row in rows]
        if not all(np.isfinite(row.max()) for row in logits):
            raise BurnishError(
                f"the model {self._model.path} gives no numbers, so its weights are damaged. "
                f"{_MEND_MODEL}"
            )
        return logits

    def check_weights(self) -> None:
        """Raise if the weights give no numbers: llama.cpp loads any bytes. Empties slot 0."""
        self.truncate(0, 0)
        try:
            self.decode(0, 0, [0], 1)
        except BurnishError:
            # A NaN in a free cell of the cache would still spread, since 0 * NaN is NaN.
            llama.llama_memory_clear(self._memory, True)
            raise
        self.truncate(0, 0)

    def truncate(self, slot: int, length: int) -> int:
        """Drop all but a slot's first tokens. Gives how many stay: some models keep all or none."""
        if llama.llama_memory_seq_rm(self._memory, slot, length, -1):
            return length
        llama.llama_memory_seq_rm(self._memory, slot, -1, -1)
        return 0

    def copy(self, source: int, target: int) -> None:
        """Make one slot the same as another."""
        self.truncate(target, 0)
        llama.llama_memory_seq_cp(self._memory, source, target, -1, -1)

    def use_adapter(self, path: Path | None) -> None:
        """Swap the LoRA adapter. If the new one is refused, the old one stays. Empties slot 0."""
        _errors.clear()
        adapter = path and llama.llama_adapter_lora_init(self._model.handle, os.fsencode(path))
        if path and not adapter:
            raise self._refusal(path, _first_error())
        self._apply(adapter)
        if path:
            try:
                self.check_weights()
            except BurnishError as error:
                self._apply(self._adapter)
                llama.llama_adapter_lora_free(adapter)
                raise self._refusal(path, "with it, the model gives no numbers") from error
        if self._adapter:
            llama.llama_adapter_lora_free(self._adapter)
        self._adapter = adapter

    def _apply(self, adapter: Any) -> None:
        adapters = (llama.llama_adapter_lora_p_ctypes * 1)(adapter)
        scales = (ctypes.c_float * 1)(1)
        llama.llama_set_adapters_lora(self._handle, adapters, int(bool(adapter)), scales)

    def _refusal(self, path: Path, cause: str) -> BurnishError:
        return BurnishError(
            f"cannot use the adapter {path} with {self._model.path.name}: {cause}. "
            "Choose another with `burnish adapters use`, or train again."
        )

    def close(self) -> None:
        """Free the caches."""
        if self._handle:
            llama.llama_batch_free(self._batch)
            llama.llama_free(self._handle)
            self._handle = None
