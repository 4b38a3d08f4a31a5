"""llama.cpp's model and context. Only the engine's own process imports this, as it can crash."""

import ctypes
import os
import re
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import llama_cpp as llama
import numpy as np

from burnish.errors import BurnishError
from burnish_server.inference.checkpoints import Checkpoint, Checkpoints
from burnish_server.inference.options import Build, ContextOptions, Features, Scores, Tokenizer

_LOG_LEVEL_ERROR = 4
_MAX_PIECE_BYTES = 1024
# One token and several take different kernels.
_TRIAL_BATCHES = (1, 8)
_RECURRENT_PART = llama.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY
_GPU_BACKEND = re.compile(r"\b(CUDA|ROCm|MUSA|MTL|Metal|Vulkan|SYCL) :")
_FIX_MODEL = (
    "`burnish models pull` replaces a damaged file that Burnish fetched or converted, and "
    "`burnish models use` chooses another model."
)


class Llama:
    """One model with at most one context. The end of the process frees the model."""

    def __init__(self) -> None:
        self._errors: deque[str] = deque(maxlen=8)
        self._log = llama.llama_log_callback(self._keep_error)
        llama.llama_log_set(self._log, None)
        llama.llama_backend_init()
        self._path, self._features = Path(), Features()
        self._model: Any = None
        self._vocabulary: Any = None
        self._context: Any = None
        self._batch: Any = None
        self._adapter: Any = None
        self._checkpoints: Checkpoints | None = None

    def build(self) -> Build:
        """What this copy of llama.cpp was compiled with, and whether it finds a GPU."""
        info = llama.llama_print_system_info().decode(errors="replace")
        backend = _GPU_BACKEND.search(info)
        has_gpu = bool(llama.llama_supports_gpu_offload())
        return Build(backend[1] if backend else "", has_gpu, "AMX_INT8 = 1" in info)

    def load(self, path: Path, features: Features, vocabulary_only: bool) -> tuple[int, int]:
        """Load the model. Gives the size of its vocabulary, and the length it was trained on."""
        build = self.build()
        options = llama.llama_model_default_params()
        options.vocab_only = vocabulary_only
        # GCC 12 compiles the AMX kernels into code that dies at `tileloadd`. Only weights in an
        # extra buffer type reach them, and a build does not say which compiler made it.
        options.use_extra_bufts = features.repacking and not build.amx
        options.n_gpu_layers = -1 if features.gpu and build.has_gpu else 0
        no_devices = (ctypes.c_void_p * 1)()
        if not features.gpu:
            options.devices = ctypes.cast(no_devices, ctypes.c_void_p)
        self._path, self._features = path, features
        self._errors.clear()
        self._model = llama.llama_model_load_from_file(os.fsencode(path), options)
        if not self._model:
            raise BurnishError(f"cannot load the model {path}: {self._cause()}. {_FIX_MODEL}")
        self._vocabulary = llama.llama_model_get_vocab(self._model)
        return self._token_count(), llama.llama_model_n_ctx_train(self._model)

    def metadata(self, key: str) -> str:
        """One value of the file's header, or an empty text."""
        buffer = ctypes.create_string_buffer(256)
        llama.llama_model_meta_val_str(self._model, key.encode(), buffer, len(buffer))
        return buffer.value.decode(errors="replace")

    def tokenizer(self) -> Tokenizer:
        """Every token's bytes. A token that has none is special, and is known by its name."""
        handle, buffer = self._vocabulary, ctypes.create_string_buffer(_MAX_PIECE_BYTES)
        pieces, special = [], {}
        for token in range(self._token_count()):
            size = llama.llama_token_to_piece(handle, token, buffer, len(buffer), 0, False)
            pieces.append(ctypes.string_at(buffer, max(0, size)))
            if not size:
                special[llama.llama_vocab_get_text(handle, token).decode(errors="replace")] = token
        opening = [llama.llama_vocab_bos(handle)] if llama.llama_vocab_get_add_bos(handle) else []
        return Tokenizer(pieces, special, opening, llama.llama_vocab_eos(handle))

    def tokenize(self, data: bytes) -> list[int]:
        """The tokens of some text, in which the name of a special token is only text."""
        room = len(data) + 1
        tokens = (llama.llama_token * room)()
        count = llama.llama_tokenize(self._vocabulary, data, len(data), tokens, room, False, False)
        return list(tokens[:count])

    def open_context(self, options: ContextOptions, slots: int, length: int) -> None:
        """Make `slots` separate KV caches of `length` tokens each, in place of any others."""
        if self._context:
            llama.llama_batch_free(self._batch)
            llama.llama_free(self._context)
        settings = llama.llama_context_default_params()
        settings.n_ctx = slots * length
        settings.n_seq_max = slots
        # In one shared cache, attention would walk over every other file's tokens too.
        settings.kv_unified = False
        settings.n_batch = settings.n_ubatch = options.batch
        settings.n_threads = settings.n_threads_batch = options.threads
        settings.flash_attn_type = (
            llama.LLAMA_FLASH_ATTN_TYPE_AUTO
            if options.flash_attention and self._features.flash_attention
            else llama.LLAMA_FLASH_ATTN_TYPE_DISABLED
        )
        self._errors.clear()
        self._context = llama.llama_init_from_model(self._model, settings)
        if not self._context:
            raise BurnishError(
                f"cannot start the model {self._path}: {self._cause()}. "
                "Free some memory, or choose a smaller model with `burnish models use`."
            )
        self._batch = llama.llama_batch_init(options.batch, 0, 1)
        kinds = (llama.llama_model_is_recurrent, llama.llama_model_is_hybrid)
        self._checkpoints = Checkpoints() if any(it(self._model) for it in kinds) else None

    def decode(self, slot: int, position: int, tokens: Sequence[int], outputs: int) -> list[Scores]:
        """Read one batch. Gives the logits after its last `outputs` tokens."""
        if self._checkpoints and self._checkpoints.is_due(slot, position):
            self._checkpoints.add(Checkpoint(slot, position, self._recurrent_state(slot)))
        batch, count = self._batch, len(tokens)
        batch.n_tokens = count
        for index, token in enumerate(tokens):
            batch.token[index] = token
            batch.pos[index] = position + index
            batch.n_seq_id[index] = 1
            batch.seq_id[index][0] = slot
            batch.logits[index] = index >= count - outputs
        self._errors.clear()
        if llama.llama_decode(self._context, batch):
            raise BurnishError(f"the model failed: {self._cause()}. Try again.")
        rows = (llama.llama_get_logits_ith(self._context, i) for i in range(count - outputs, count))
        logits = [np.ctypeslib.as_array(row, (self._token_count(),)) for row in rows]
        if not all(np.isfinite(row.max()) for row in logits):
            raise BurnishError(
                f"the model {self._path} gives no numbers, so its weights are damaged. {_FIX_MODEL}"
            )
        return logits

    def check_weights(self) -> None:
        """Raise if the weights give no numbers: llama.cpp loads any bytes. Empties slot 0."""
        try:
            for size in _TRIAL_BATCHES:
                self.truncate(0, 0)
                self.decode(0, 0, [0] * size, 1)
        except BurnishError:
            # A NaN in a free cell of the cache would still spread, since 0 * NaN is NaN.
            llama.llama_memory_clear(llama.llama_get_memory(self._context), True)
            raise
        self.truncate(0, 0)

    def truncate(self, slot: int, length: int) -> int:
        """Drop all but a slot's first tokens. Gives how many stay, which may be fewer."""
        memory = llama.llama_get_memory(self._context)
        if self._checkpoints:
            self._checkpoints.truncate(slot, length)
        if llama.llama_memory_seq_rm(memory, slot, length, -1):
            return length
        if self._checkpoints and (last := self._checkpoints.latest(slot)):
            state = (ctypes.c_uint8 * len(last.state)).from_buffer_copy(last.state)
            restore = (self._context, state, len(state), slot, _RECURRENT_PART)
            if llama.llama_state_seq_set_data_ext(*restore):
                llama.llama_memory_seq_rm(memory, slot, last.length, -1)
                return last.length
            self._checkpoints.truncate(slot, 0)
        llama.llama_memory_seq_rm(memory, slot, -1, -1)
        return 0

    def copy(self, source: int, target: int) -> None:
        """Make one slot the same as another."""
        self.truncate(target, 0)
        llama.llama_memory_seq_cp(llama.llama_get_memory(self._context), source, target, -1, -1)
        if self._checkpoints:
            self._checkpoints.copy(source, target)

    def use_adapter(self, path: Path | None) -> None:
        """Swap the LoRA adapter. If the new one is refused, the old one stays. Empties slot 0."""
        self._errors.clear()
        adapter = path and llama.llama_adapter_lora_init(self._model, os.fsencode(path))
        if path and not adapter:
            raise self._refusal(path, self._cause())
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

    def _recurrent_state(self, slot: int) -> bytes:
        size = llama.llama_state_seq_get_size_ext(self._context, slot, _RECURRENT_PART)
        state = (ctypes.c_uint8 * size)()
        llama.llama_state_seq_get_data_ext(self._context, state, size, slot, _RECURRENT_PART)
        return bytes(state)

    def _apply(self, adapter: Any) -> None:
        adapters = (llama.llama_adapter_lora_p_ctypes * 1)(adapter)
        scales = (ctypes.c_float * 1)(1)
        llama.llama_set_adapters_lora(self._context, adapters, int(bool(adapter)), scales)

    def _refusal(self, path: Path, cause: str) -> BurnishError:
        return BurnishError(
            f"cannot use the adapter {path} with {self._path.name}: {cause}. "
            "Choose another with `burnish adapters use`, or train again."
        )

    def _token_count(self) -> int:
        return int(llama.llama_vocab_n_tokens(self._vocabulary))

    def _keep_error(self, level: int, text: bytes, _data: object) -> None:
        """Keep llama.cpp off stderr, but hold on to its errors for our own messages."""
        if level == _LOG_LEVEL_ERROR:
            self._errors.append(text.decode(errors="replace").strip())

    def _cause(self) -> str:
        if not self._errors:
            return "llama.cpp gave no reason"
        return self._errors[0].partition(": ")[2].rstrip(".")
