"""Supervised fine-tuning, then GRPO. Only this folder needs torch."""
