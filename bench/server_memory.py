"""The inference server's memory beyond its weights and KV cache, over many requests.

python -m bench.server_memory [--model NAME] [--requests N]
"""

import argparse
from itertools import count

import psutil
from gguf import GGUFReader

from bench.models import add_model_option, model_named, served
from bench.replay.typist import stretches
from burnish_server.inference.engine import MAX_LENGTH, SLOTS
from tests.serving import engine_of

MEGABYTE = 10**6


def cache_bytes(gguf):
    """Keys and values, at two bytes each."""
    fields = GGUFReader(gguf).fields
    family = fields["general.architecture"].contents()

    def number(key):
        return fields[f"{family}.{key}"].contents()

    head = number("embedding_length") // number("attention.head_count")
    return 4 * number("block_count") * number("attention.head_count_kv") * head * SLOTS * MAX_LENGTH


def requests():
    """Typing, without end."""
    for seed in count():
        for stretch in stretches(["rich", "httpx"], 3000, seed):
            while stretch.rest:
                yield {
                    "path": str(stretch.path),
                    "prefix": stretch.prefix,
                    "suffix": stretch.suffix,
                }
                stretch.press_key()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    add_model_option(parser)
    options = parser.parse_args()
    model = model_named(options.model)
    cache = cache_bytes(model.gguf)
    with served(model) as server:
        process = psutil.Process(server.process.pid)
        for done, body in zip(range(1, options.requests + 1), requests(), strict=False):
            server.post("/burnish/suggest", **body)
            if done % (options.requests // 10) == 0:
                engine = engine_of(process.pid)
                weights = sum(m.rss for m in engine.memory_maps() if m.path.endswith(".gguf"))
                both = process.memory_info().rss + engine.memory_info().rss
                own = (both - weights - cache) / MEGABYTE
                others = [child for child in process.children(True) if child != engine]
                analyzers = sum(child.memory_info().rss for child in others) / MEGABYTE
                print(f"{done:>6} requests: {own:.0f} MB, analyzers {analyzers:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
