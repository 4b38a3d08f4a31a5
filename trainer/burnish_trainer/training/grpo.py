"""TRL's `GRPOTrainer`, and where Burnish departs from it.

- A group's prompt runs once in the loss, not once for each sample.
- A group whose rewards have no spread is dropped, as in DAPO. It costs no backward pass and does
  not dilute the loss.
- A reward that is None counts as its group's mean. TRL would count it as zero.
- No usage report goes to the model hub.
"""

from typing import Any

import torch
from safetensors import SafetensorError
from trl import GRPOTrainer

from burnish.errors import BurnishError
from burnish_trainer.training.packing import completion_log_probabilities

# In standard deviations of a group: advantages this close differ by rounding alone.
_NO_SPREAD = 0.01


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
        has_spread = advantages.amax(1) - advantages.amin(1) > _NO_SPREAD
        batch["completion_mask"] *= has_spread.repeat_interleave(self.num_generations)[:, None]
        batch["num_items_in_batch"] = self.accelerator.gather(batch["completion_mask"].sum()).sum()
        self._learns = bool(batch["num_items_in_batch"])
        return batch
