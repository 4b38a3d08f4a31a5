"""High and critical findings in what is offered unasked, with the guard on and off.

    python -m bench.guard [--model NAME]

The count does not come from the guard: each completed file is scored whole. A part of a line
cannot be scored, so it counts with the rest that the model would write, unguarded.
"""

import argparse
import tomllib
from collections import Counter
from pathlib import Path

import burnish
from bench.models import add_model_option, model_named, served


def serious(source):
    findings = burnish.score(source).findings
    return Counter(f.rule for f in findings if f.severity in ("high", "critical"))


def take_all(server, prompt, guard):
    """Accept one part after another, to the end of a line or until there is silence."""
    while found := server.suggest(prompt, guard=guard)["suggestions"]:
        prompt = prompt.replace("¦", found[0]["text"] + "¦")
        if found[0]["ends_line"]:
            return prompt, True
    return prompt, False


def finished(server, prompt):
    found = server.suggest(prompt, guard=False, threshold=0)["suggestions"]
    return prompt.replace("¦", found[0]["text"] if found else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_model_option(parser)
    model = model_named(parser.parse_args().model)
    listed = Path(__file__).with_name("insecure_prompts.toml").read_text(encoding="utf-8")
    prompts = tomllib.loads(listed)["prompts"]
    with served(model) as server:
        for guard in (False, True):
            counts = Counter()
            for prompt in prompts:
                taken, is_finished = take_all(server, prompt, guard)
                whole = taken if is_finished else finished(server, taken)
                added = serious(whole.replace("¦", "")) - serious(prompt.replace("¦", ""))
                if taken != prompt:
                    kind = "whole lines" if is_finished else "parts of a line"
                    counts.update({kind: 1, f"serious findings in {kind}": added.total()})
            print(f"guard {'on' if guard else 'off'}, {len(prompts)} prompts: {dict(counts)}")


if __name__ == "__main__":
    main()
