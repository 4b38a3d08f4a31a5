"""TRL's `GRPOTrainer`, and where Burnish departs from it.

- A group's prompt runs once in the loss, not once for each sample.
- A group whose rewards have no spread is dropped, as in DAPO. It costs no backward pass and does
  not dilute the loss.
- A reward that is None counts as its group's mean. TRL would count it as zero.
- No usage report goes to the model hub.

Only this file uses private parts of TRL and transformers. `sft.py` adds two more losses.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from trl import GRPOConfig, GRPOTrainer

from burnish.errors import BurnishError
from burnish_trainer.recipe import Recipe
from burnish_trainer.training.hardware import Hardware
from burnish_trainer.training.packing import completion_log_probabilities

# In standard deviations of a group: advantages this close differ by rounding alone.
_NO_SPREAD = 0.01
# As a share of the highest reward: unscaled ones this close differ by wording alone.
_NO_UNSCALED_SPREAD = 0.047


class SharedPromptTrainer(GRPOTrainer):
    """Each process must be given whole groups, and take one batch for each update."""

    _learns = True

    def _send_telemetry(self) -> None:
        """Nothing about a run leaves the machine."""

    def create_model_card(self, *_: Any, **__: Any) -> None:
        """A checkpoint is not published, so it needs no card."""

    def training_step(self, model: Any, inputs: Any, num_items_in_batch: Any) -> torch.Tensor:
        """One update, or none if every group was dropped."""
        loss = super().training_step(model, inputs, num_items_in_batch)
        if not self._learns:
            # Given zeros, Adam would go on moving the weights by its momentum.
            model.zero_grad(set_to_none=True)
        return loss

    def supervised_examples(self, prompts: Sequence[str]) -> Sequence[object] | None:
        """What a subclass learns from in place of samples, as `inputs["examples"]`, if anything."""
        return None

    @property
    def learns(self) -> bool:
        """Whether any process has something to learn from in this batch."""
        return self._learns

    def log_figure(self, name: str, value: float) -> None:
        """Add a figure to this step's metrics."""
        self._metrics["train"][name].append(value)

    def log_rollout_figure(self, name: str, value: float) -> None:
        """The same during a rollout, as the mean over all processes."""
        self._log_metric(name, value)

    def save_checkpoint(self) -> None:
        """Keep the last whole step, outside of the loop."""
        self._save_checkpoint(self.model, None)
        self.callback_handler.on_save(self.args, self.state, self.control)

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        try:
            super()._save_checkpoint(model, trial)
        except (OSError, RuntimeError, SafetensorError) as error:
            raise BurnishError(
                f"cannot write a checkpoint in {self.args.output_dir}: {error}. "
                "Free some disk space, then run `burnish train --resume`."
            ) from error

    def _prepare_inputs(self, generation_batch: Any) -> Any:
        examples = self.supervised_examples([row["prompt"] for row in generation_batch])
        if examples is None:
            return super()._prepare_inputs(generation_batch)
        count = torch.tensor(len(examples), device=self.accelerator.device)
        self._learns = bool(self.accelerator.gather(count).sum())
        return {"examples": examples}

    def _get_per_token_logps_and_entropies(
        self,
        model: Any,
        input_ids: torch.Tensor,
        attention_mask: torch.Tensor,
        logits_to_keep: int,
        **_: Any,
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        with self.accelerator.autocast():
            log_probabilities, entropies = completion_log_probabilities(
                model, input_ids, attention_mask, logits_to_keep, self.temperature
            )
        return log_probabilities, entropies, None

    def _calculate_rewards(self, *arguments: Any) -> torch.Tensor:
        rewards = super()._calculate_rewards(*arguments)
        groups = rewards.view(-1, self.num_generations, rewards.size(1))
        return groups.where(~groups.isnan(), groups.nanmean(1, keepdim=True)).view_as(rewards)

    def _generate_and_score_completions(self, inputs: Any) -> Any:
        batch = super()._generate_and_score_completions(inputs)
        advantages = batch["advantages"].view(-1, self.num_generations)
        least = _NO_SPREAD
        if self.scale_rewards == "none":
            least = _NO_UNSCALED_SPREAD * float(self.reward_weights.sum())
        has_spread = advantages.amax(1) - advantages.amin(1) > least
        batch["completion_mask"] *= has_spread.repeat_interleave(self.num_generations)[:, None]
        batch["num_items_in_batch"] = self.accelerator.gather(batch["completion_mask"].sum()).sum()
        self._learns = bool(batch["num_items_in_batch"])
        return batch


def grpo_config(recipe: Recipe, hardware: Hardware, steps: int, folder: Path) -> Any:
    """TRL's settings for a recipe: DAPO's token-level loss and higher upper clip, and no KL."""
    config = GRPOConfig(
        output_dir=str(folder),
        max_steps=steps,
        seed=recipe.seed,
        learning_rate=recipe.learning_rate,
        # A run may end by its time limit, so the callback lowers the rate.
        lr_scheduler_type="constant",
        loss_type="dapo",
        epsilon=recipe.clip_low,
        epsilon_high=recipe.clip_high,
        beta=0.0,
        scale_rewards="group" if recipe.scale_rewards else "none",
        num_iterations=recipe.updates,
        num_generations=recipe.samples,
        per_device_train_batch_size=recipe.samples * hardware.groups,
        temperature=recipe.temperature,
        shuffle_dataset=False,
        pad_to_multiple_of=None,
        use_cpu=hardware.device == "cpu",
        bf16=hardware.dtype == "bfloat16",
        activation_checkpointing=hardware.save_memory,
        ddp_find_unused_parameters=False,
        # The processes make different numbers of forward passes, and each would wait for it.
        ddp_broadcast_buffers=False,
        dataloader_pin_memory=False,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    # Several GPUs take a process each; TRL refuses to start if one process sees them all.
    config._n_gpu = min(config.n_gpu, 1)
    return config
