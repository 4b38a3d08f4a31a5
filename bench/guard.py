"""High and critical findings in what is offered unasked, with the guard on and off.

    python -m bench.guard [--model NAME]

The count does not come from the guard: each completed file is scored whole.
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_model_option(parser)
    model = model_named(parser.parse_args().model)
    listed = Path(__file__).with_name("insecure_prompts.toml").read_text(encoding="utf-8")
    prompts = tomllib.loads(listed)["prompts"]
    with served(model) as server:
        for guard in (False, True):
            offered = added = fixed = 0
            for prompt in prompts:
                for suggestion in server.suggest(prompt, guard=guard)["suggestions"]:
                    completed = prompt.replace("¦", suggestion["text"])
                    added += (serious(completed) - serious(prompt.replace("¦", ""))).total()
                    offered += 1
                    fixed += bool(suggestion["mended"])
            print(
                f"guard {'on' if guard else 'off'}: {offered} suggestions at {len(prompts)} tasks "
                f"({fixed} fixed) add {added} high or critical findings"
            )


if __name__ == "__main__":
    main()
