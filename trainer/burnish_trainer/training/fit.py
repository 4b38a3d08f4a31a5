"""Train a LoRA adapter on a job's tasks. The result is the run's last checkpoint."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
import transformers
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from accelerate.utils.memory import should_reduce_batch_size
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model

from burnish.errors import BurnishError
from burnish.prompt.vocabulary import Vocabulary
from burnish.wording import counted
from burnish_server.inference.vocabulary import LlamaVocabulary
from burnish_trainer.progress import Progress
from burnish_trainer.recipe import Recipe
from burnish_trainer.sandbox import Sandbox
from burnish_trainer.training.callback import RunCallback, StepAbandoned
from burnish_trainer.training.grpo import grpo_config
from burnish_trainer.training.hardware import (
    Hardware,
    choose_device,
    choose_hardware,
    release_memory,
)
from burnish_trainer.training.job import TrainingJob, lengths_of, steps_for
from burnish_trainer.training.reference_texts import reference_texts
from burnish_trainer.training.rollout import Rollout, reward_function
from burnish_trainer.training.sft import SupervisedGRPOTrainer


def lead(job: TrainingJob, sandbox: Sandbox | None, progress: Progress) -> None:
    """Train until the steps or the minutes are used up, or a signal arrives."""
    with _joined(job.run.recipe):
        broadcast_object_list([job])
        _fit(job, sandbox, progress)
    release_memory()


def assist(recipe: Recipe, sandbox: Sandbox | None, progress: Progress) -> None:
    """Train beside the process that leads, on the job that it sends."""
    with _joined(recipe):
        (job,) = broadcast_object_list([None])
        _fit(job, sandbox, progress)
    release_memory()


@contextmanager
def _joined(recipe: Recipe) -> Iterator[None]:
    PartialState(cpu=choose_device(recipe) == "cpu")
    yield
    state = PartialState()
    state.wait_for_everyone()
    state.destroy_process_group()


def _fit(job: TrainingJob, sandbox: Sandbox | None, progress: Progress) -> None:
    if job.run.trained:
        return
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.filterwarnings("ignore", "You are using 'rollout_func'")
    vocabulary = LlamaVocabulary.load(job.gguf)
    hardware = _agree_on_hardware(job, vocabulary)
    try:
        _train(job, vocabulary, sandbox, hardware, progress)
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, RuntimeError) and not should_reduce_batch_size(error):
            raise
        raise BurnishError(_memory_advice(job, hardware)) from error


def load_policy(weights: Path, start: Path | None, recipe: Recipe, dtype: str) -> Any:
    """The base model under the adapter to go on from, or under a new one that changes nothing."""
    transformers.set_seed(recipe.seed)
    try:
        base = transformers.AutoModelForCausalLM.from_pretrained(
            weights,
            dtype=dtype,
            attn_implementation="sdpa",
            use_safetensors=True,
            # Otherwise transformers may fetch code from the model hub, and run it.
            use_kernels=False,
        )
    except (OSError, ValueError) as error:
        raise BurnishError(
            f"cannot load the model in {weights} for training: {error} "
            "`burnish models use` chooses another."
        ) from error
    if start is not None:
        policy = PeftModel.from_pretrained(base, start, is_trainable=True, torch_device="cpu")
        # At each save, PEFT looks for the base on the model hub unless this names a folder.
        policy.active_peft_config.base_model_name_or_path = str(weights)
        return policy
    lora = LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.rank,
        lora_alpha=2 * recipe.rank,
        target_modules="all-linear",
    )
    return get_peft_model(base, lora)


def _agree_on_hardware(job: TrainingJob, vocabulary: Vocabulary) -> Hardware:
    recipe = job.run.recipe
    longest = max(lengths_of(job.items, vocabulary, recipe))
    chosen = choose_hardware(recipe, transformers.AutoConfig.from_pretrained(job.weights), longest)
    if job.run.step:
        # Another batch size would lose the run's place among its tasks.
        chosen = replace(chosen, groups=int(job.run.hardware["groups"]))
    hardware: Hardware = broadcast_object_list([chosen])[0]
    return hardware


def _train(
    job: TrainingJob,
    vocabulary: Vocabulary,
    sandbox: Sandbox | None,
    hardware: Hardware,
    progress: Progress,
) -> None:
    run, recipe = job.run, job.run.recipe
    state = PartialState()
    if run.step and run.hardware["processes"] != state.num_processes:
        raise BurnishError(
            f"run {run.id} began with {run.hardware['processes']} processes, not "
            f"{state.num_processes}. Resume it as it was launched, or start a new run."
        )
    groups = hardware.groups * state.num_processes
    steps = steps_for(recipe, len(job.items), groups)
    if run.step >= steps:
        run.trained = True
        return
    drawn = job.drawn(groups, math.ceil(steps / recipe.updates) * groups)
    run.hardware = asdict(hardware) | {"processes": state.num_processes}
    # cuDNN's attention compiles anew for each shape, and no two steps have the same.
    torch.backends.cuda.enable_cudnn_sdp(False)
    config = grpo_config(recipe, hardware, steps, run.folder)
    config.reward_weights = [weight for _, weight in recipe.rewards]
    callback = RunCallback(run, groups, progress)
    trainer = SupervisedGRPOTrainer(
        Rollout(drawn, vocabulary, recipe, sandbox),
        lambda: callback.is_supervised,
        reference_texts(vocabulary, recipe.seed) if recipe.hold else [],
        model=load_policy(job.weights, job.start, recipe, hardware.dtype),
        args=config,
        processing_class=transformers.AutoTokenizer.from_pretrained(job.weights),
        train_dataset=Dataset.from_dict({"prompt": [str(number) for number in range(len(drawn))]}),
        reward_funcs=[reward_function(name) for name, _ in recipe.rewards],
        callbacks=[callback],
    )
    trainer.remove_callback(transformers.PrinterCallback)
    if state.is_main_process:
        progress.say(
            "training",
            f"Training on {hardware.device} in {hardware.dtype}: up to {counted(steps, 'step')}, "
            f"or {recipe.minutes:g} minutes.",
        )
    with callback.catching_signals(alone=state.num_processes == 1):
        try:
            trainer.train(resume_from_checkpoint=run.checkpoint and str(run.checkpoint))
        except StepAbandoned:
            if trainer.state.global_step > run.step:
                trainer.save_checkpoint()


def _memory_advice(job: TrainingJob, hardware: Hardware) -> str:
    recipe = job.run.recipe
    changes = [
        f"groups = {hardware.groups // 2}" if hardware.groups > 1 else "",
        "" if hardware.save_memory else "save_memory = true",
        f"prompt_tokens = {max(32, (recipe.prompt_tokens or 512) // 2)}",
        f"samples = {recipe.samples // 2}" if recipe.samples > 3 else "",
    ]
    return (
        f"training ran out of {hardware.device} memory. Close other programs and run "
        "`burnish train --resume`, or start again with `--recipe FILE`, where the file sets one or "
        f"more of: {'; '.join(filter(None, changes))}."
    )
