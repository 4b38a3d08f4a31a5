"""One GRPO step beside stock `GRPOTrainer`: a prompt of 512 tokens, and 8 samples of 16.

    python bench/training_step.py [--model NAME_OR_FOLDER] [--steps 3] [--groups 1] [--dtype auto]

Each trainer runs in a process of its own, with the same model, adapter, number type and settings.
A step is sampling, the loss, the backward pass and the update; the rewards are constants. The time
is the median after a step of warming up. Memory is the process's peak, or torch's on CUDA.
"""

import argparse
import inspect
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from itertools import pairwise
from pathlib import Path

PROMPT_TOKENS, SAMPLES, SAMPLE_TOKENS = 512, 8, 16
TRAINERS = {
    "burnish": "Burnish",
    "stock": "Stock, activation checkpointing on (its default)",
    "stock-unchecked": "Stock, activation checkpointing off",
}


class FixedLength:
    """A sample that stops at its length alone."""

    def __init__(self):
        self.tokens, self.done = [], False

    def allowed(self):
        return None

    def push(self, token):
        self.tokens.append(token)
        self.done = len(self.tokens) == SAMPLE_TOKENS


def measure(name, weights, steps, groups, dtype):
    import torch
    import transformers
    from datasets import Dataset
    from trl import GRPOTrainer

    from burnish_trainer.recipe import load_recipe
    from burnish_trainer.training.fit import load_policy
    from burnish_trainer.training.grpo import SharedPromptTrainer, grpo_config
    from burnish_trainer.training.hardware import Hardware, choose_hardware
    from burnish_trainer.training.sampling import sample_groups

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.filterwarnings("ignore", "You are using 'rollout_func'")
    torch.backends.cuda.enable_cudnn_sdp(False)
    recipe = load_recipe("quality").model_copy(update={"samples": SAMPLES, "dtype": dtype})
    chosen = choose_hardware(
        recipe, transformers.AutoConfig.from_pretrained(weights), PROMPT_TOKENS
    )
    hardware = Hardware(chosen.device, chosen.dtype, groups, save_memory=name == "stock")
    tokenizer = transformers.AutoTokenizer.from_pretrained(weights)
    source = tokenizer.encode(inspect.getsource(argparse)[8000:16000])
    prompts = [source[start : start + PROMPT_TOKENS] for start in range(groups)]
    repeated = [prompt for prompt in prompts for _ in range(SAMPLES)]
    ends = []

    class Stock(GRPOTrainer):
        def _send_telemetry(self):
            pass

        def _tokenize_prompts(self, _prompts):
            return repeated, None, {}

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_, **__):
            if hardware.device != "cpu":
                torch.accelerator.synchronize()
            ends.append(time.perf_counter())

    def rollout(_prompts, trainer):
        samples = [[FixedLength() for _ in range(SAMPLES)] for _ in prompts]
        with trainer.accelerator.autocast():
            sample_groups(trainer.model, prompts, samples, trainer.temperature)
        completions = [sample.tokens for group in samples for sample in group]
        return {"prompt_ids": repeated, "completion_ids": completions, "logprobs": None}

    def reward(completion_ids, **_):
        assert [len(ids) for ids in completion_ids] == [SAMPLE_TOKENS] * len(repeated)
        return [float(number) for number in range(len(repeated))]

    with tempfile.TemporaryDirectory() as folder:
        config = grpo_config(recipe, hardware, steps + 1, Path(folder))
        config.max_completion_length = SAMPLE_TOKENS
        config.generation_kwargs = {"min_new_tokens": SAMPLE_TOKENS}
        trainer = (SharedPromptTrainer if name == "burnish" else Stock)(
            model=load_policy(weights, None, recipe, hardware.dtype),
            args=config,
            processing_class=tokenizer,
            train_dataset=Dataset.from_dict({"prompt": ["x"] * groups * (steps + 1)}),
            rollout_func=rollout if name == "burnish" else None,
            reward_funcs=reward,
            callbacks=[Clock()],
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    on_cuda = hardware.device == "cuda"
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    resident *= 1 if sys.platform == "darwin" else 1024
    return {
        "seconds": statistics.median(later - earlier for earlier, later in pairwise(ends)),
        "bytes": torch.cuda.max_memory_allocated() if on_cuda else resident,
        "on": f"{torch.cuda.get_device_name() if on_cuda else hardware.device}, {hardware.dtype}",
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="smollm2-135m")
    parser.add_argument("--steps", type=int, default=3)
    parser.add_argument("--groups", type=int, default=1, help="prompts in a step")
    parser.add_argument("--dtype", choices=["auto", "float32", "bfloat16"], default="auto")
    parser.add_argument("--only", choices=TRAINERS, help="measure one trainer, and print JSON")
    options = parser.parse_args()
    if options.only:
        from burnish.registry.model_choice import canonical_name
        from burnish_server.models.files import weights_folder
        from burnish_server.models.progress import TerminalReporter

        weights = weights_folder(canonical_name(options.model), TerminalReporter())
        print(
            json.dumps(measure(options.only, weights, options.steps, options.groups, options.dtype))
        )
        return
    print("| Trainer | On | Seconds a step | Peak GB | Time / Burnish's | Memory / Burnish's |")
    print("|---|---|---|---|---|---|")
    ours = None
    for name, label in TRAINERS.items():
        command = [sys.executable, __file__, *sys.argv[1:], "--only", name]
        found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        ours = ours or found
        print(
            f"| {label} | {found['on']} | {found['seconds']:.2f} | {found['bytes'] / 1e9:.1f} "
            f"| {found['seconds'] / ours['seconds']:.1f} | {found['bytes'] / ours['bytes']:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
