"""Qwen2 models with random weights and fill-in tokens, made without torch or the network."""

import json
import sysconfig
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

TINY = {
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
QWEN_05B = {
    "hidden_size": 896,
    "intermediate_size": 4864,
    "num_hidden_layers": 24,
    "num_attention_heads": 14,
    "num_key_value_heads": 2,
    "vocab_size": 151936,
}
QWEN_7B = {
    "hidden_size": 3584,
    "intermediate_size": 18944,
    "num_hidden_layers": 28,
    "num_attention_heads": 28,
    "num_key_value_heads": 4,
    "vocab_size": 152064,
    "tie_word_embeddings": False,
}
MARKERS = ["fim_prefix", "fim_middle", "fim_suffix", "fim_pad", "repo_name", "file_sep"]
QWEN_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def make_tokenizer(size):
    """Byte-level BPE that splits text as Qwen's does, learned from the standard library."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(QWEN_SPLIT), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    tokenizer.decoder = decoders.ByteLevel()
    library = Path(sysconfig.get_path("stdlib"))
    files = sorted(library.glob("*.py" if size < 5000 else "[a-su-z]*/*.py"))[: size // 100]
    texts = [file.read_text(encoding="utf-8", errors="ignore") for file in files]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=size, initial_alphabet=alphabet, show_progress=False)
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.add_special_tokens(["<|endoftext|>"])
    tokenizer.add_tokens([AddedToken(f"<|{name}|>", normalized=False) for name in MARKERS])
    return tokenizer


def make_random_qwen(folder, shape=TINY, seed=0):
    """Write a model that transformers can load, and give its folder."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = make_tokenizer(min(50000, shape.get("vocab_size", 2000)))
    tokenizer.save(str(folder / "tokenizer.json"))
    end = tokenizer.token_to_id("<|endoftext|>")
    config = {
        "architectures": ["Qwen2ForCausalLM"],
        "model_type": "qwen2",
        "hidden_act": "silu",
        "max_position_embeddings": 32768,
        "rms_norm_eps": 1e-6,
        "rope_theta": 1e6,
        "tie_word_embeddings": True,
        "bos_token_id": end,
        "eos_token_id": end,
        "vocab_size": tokenizer.get_vocab_size() + 9,
        **shape,
    }
    (folder / "config.json").write_text(json.dumps(config))
    names = {"eos_token": "<|endoftext|>", "pad_token": "<|endoftext|>"}
    (folder / "tokenizer_config.json").write_text(
        json.dumps({"tokenizer_class": "Qwen2Tokenizer", **names})
    )
    weights = random_weights(config, seed)
    # Like a trained model, it should not favour the rows that only pad the vocabulary.
    weights["model.embed_tokens.weight"][tokenizer.get_vocab_size() :] = 0
    if not config["tie_word_embeddings"]:
        weights["lm_head.weight"] = weights["model.embed_tokens.weight"].copy()
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    return folder


def random_weights(config, seed):
    chance = np.random.default_rng(seed)
    hidden, inner = config["hidden_size"], config["intermediate_size"]
    keys = hidden // config["num_attention_heads"] * config["num_key_value_heads"]

    def normal(*size, mean=0.0):
        values = chance.standard_normal(size, dtype=np.float32) / size[-1] ** 0.5 + mean
        return values.astype(np.float16)

    weights = {
        "model.embed_tokens.weight": normal(config["vocab_size"], hidden),
        "model.norm.weight": normal(hidden, mean=1.0),
    }
    for layer in range(config["num_hidden_layers"]):
        tensors = {
            "input_layernorm.weight": normal(hidden, mean=1.0),
            "post_attention_layernorm.weight": normal(hidden, mean=1.0),
            "self_attn.o_proj.weight": normal(hidden, hidden),
            "mlp.gate_proj.weight": normal(inner, hidden),
            "mlp.up_proj.weight": normal(inner, hidden),
            "mlp.down_proj.weight": normal(hidden, inner),
        }
        for name, rows in (("q", hidden), ("k", keys), ("v", keys)):
            tensors[f"self_attn.{name}_proj.weight"] = normal(rows, hidden)
            tensors[f"self_attn.{name}_proj.bias"] = normal(rows)
        weights |= {f"model.layers.{layer}.{name}": value for name, value in tensors.items()}
    return weights


def make_random_adapter(folder, width):
    """Write a LoRA adapter in PEFT's form, for a model whose hidden size is `width`."""
    chance, name = np.random.default_rng(0), "base_model.model.model.layers.0.self_attn.o_proj"
    shapes = {f"{name}.lora_A.weight": (4, width), f"{name}.lora_B.weight": (width, 4)}
    weights = {key: chance.standard_normal(size, np.float32) for key, size in shapes.items()}
    save_file(weights, folder / "adapter_model.safetensors")
    (folder / "adapter_config.json").write_text(json.dumps({"r": 4, "lora_alpha": 4}))


def make_teachable_qwen(folder):
    """The tiny Qwen2 with its logits scaled up, so that an adapter can make it sure of a token."""
    file = make_random_qwen(folder) / "model.safetensors"
    weights = load_file(file)
    weights["model.norm.weight"] = weights["model.norm.weight"] * 2.5
    save_file(weights, file, metadata={"format": "pt"})
    return folder


def make_random_hybrid(qwen_folder, out):
    """A GGUF of LFM2's kind, with one recurrent layer and one of attention."""
    from burnish_server.convert.tokenizer import add_tokenizer
    from burnish_server.convert.writing import gguf_writer

    config = json.loads((qwen_folder / "config.json").read_text())
    shapes = {"token_embd": (config["vocab_size"], 64), "token_embd_norm": (64,)}
    both = {"attn_norm": (64,), "ffn_norm": (64,)}
    both |= dict.fromkeys(("ffn_gate", "ffn_up", "ffn_down"), (64, 64))
    recurrent = {"conv": (64, 3), "in_proj": (192, 64), "out_proj": (64, 64)}
    attention = dict.fromkeys(("q", "k", "v", "output"), (64, 64))
    attention |= {"q_norm": (16,), "k_norm": (16,)}
    shapes |= {f"blk.{layer}.{name}": it for layer in (0, 1) for name, it in both.items()}
    shapes |= {f"blk.0.shortconv.{name}": it for name, it in recurrent.items()}
    shapes |= {f"blk.1.attn_{name}": it for name, it in attention.items()}
    chance = np.random.default_rng(0)
    with gguf_writer(out, "lfm2") as writer:
        writer.add_block_count(2)
        writer.add_context_length(4096)
        writer.add_embedding_length(64)
        writer.add_feed_forward_length(64)
        writer.add_head_count(4)
        writer.add_head_count_kv([0, 4])
        writer.add_layer_norm_rms_eps(1e-6)
        writer.add_shortconv_l_cache(3)
        add_tokenizer(writer, qwen_folder, config)
        for name, shape in shapes.items():
            values = chance.standard_normal(shape, dtype=np.float32) / shape[-1] ** 0.5
            writer.add_tensor(f"{name}.weight", values + (len(shape) == 1))
    return out
