"""One uncached request beside `llama-server`, the guard's share of one, and what drafting gains.

python -m bench.request PATH/TO/llama-server [--model NAME]
"""

import argparse
import random
import time
from dataclasses import replace
from statistics import median

import httpx

from bench.models import add_model_option, model_named, served
from bench.peer import llama_server
from bench.replay.typist import stretches
from burnish.prompt.build import build_prompt
from burnish.prompt.context import Context

TOKENS_IN, TOKENS_OUT = 512, 16


def timed(work, *args, **kwargs):
    started = time.perf_counter()
    result = work(*args, **kwargs)
    return time.perf_counter() - started, result


def uncached(server, peer_url, vocabulary, rounds):
    """Random tokens, so that no cache and no draft helps either side. The sides take turns."""
    chance, ours, theirs = random.Random(0), [], []
    never_end = dict.fromkeys(vocabulary.special.values(), -100)
    with httpx.Client(base_url=peer_url, timeout=None, trust_env=False) as peer:
        for _ in range(rounds + 1):
            prompt = chance.sample(range(300, 20000), TOKENS_IN)
            body = {"prompt": prompt, "max_tokens": TOKENS_OUT, "temperature": 0}
            for client, times, extra in (
                (server.http, ours, {"logit_bias": dict(list(never_end.items())[:20])}),
                (peer, theirs, {"ignore_eos": True, "cache_prompt": False}),
            ):
                seconds, response = timed(client.post, "/v1/completions", json=body | extra)
                assert response.json()["usage"]["completion_tokens"] == TOKENS_OUT, response.text
                times.append(seconds)
    ours, theirs = median(ours[1:]), median(theirs[1:])
    print(f"uncached request: {ours:.2f} s, peer {theirs:.2f} s, ratio {ours / theirs:.2f}")


def guard_share(server, places):
    """Each place is new to the server. Only requests that reached the guard count."""
    guard = total = count = 0
    for place in places:
        body = {"path": place.path.name, "prefix": place.prefix, "suffix": place.suffix}
        seconds, answer = timed(server.post, "/burnish/suggest", **body)
        if answer["guard_seconds"]:
            guard, total, count = guard + answer["guard_seconds"], total + seconds, count + 1
    if count:
        print(f"guard: {1000 * guard / count:.0f} ms, {guard / total:.1%} of {count} requests")


def drafting(model, places):
    """Whole suggestions with drafts and without, from a prompt that is already read."""
    from burnish_server.inference.engine import Engine
    from burnish_server.inference.tuning import DRAFT_TOKENS, tuned
    from burnish_server.suggest.generate import generate

    seconds, same = {0: 0.0, DRAFT_TOKENS: 0.0}, 0
    with Engine(model.gguf, tuned) as engine:
        chosen = engine.tuning.draft
        for place in places:
            context = Context(place.path.name, place.prefix, place.suffix)
            prompt, texts = build_prompt(context, engine.vocabulary, engine.tuning.budget), set()
            for draft in seconds:
                engine.tuning = replace(engine.tuning, draft=draft)
                engine.forget_predictions()
                engine.read_ahead(prompt.tokens)
                took, candidate = timed(generate, engine, prompt)
                seconds[draft] += took
                texts.add(candidate.text)
            same += len(texts) == 1
    print(
        f"drafting: {seconds[DRAFT_TOKENS] / seconds[0]:.2f} of the time without, the same text at "
        f"{same} of {len(places)} places; it is {'on' if chosen else 'off'} on this machine"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="llama-server, built from the binding's own llama.cpp")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--places", type=int, default=20)
    add_model_option(parser)
    options = parser.parse_args()
    model = model_named(options.model)
    from burnish_server.inference.vocabulary import LlamaVocabulary

    places = stretches(["rich", "httpx"], 10**4)[: options.places]
    for place in places:
        place.typed = len(place.wanted.partition("\n")[0]) // 2
    with served(model) as server:
        with llama_server(options.peer, model, server.status()["tuning"]) as (_, url):
            uncached(server, url, LlamaVocabulary.load(model.gguf), options.rounds)
        guard_share(server, places)
    if places:
        drafting(model, places)


if __name__ == "__main__":
    main()
