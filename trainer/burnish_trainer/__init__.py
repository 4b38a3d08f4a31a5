"""GRPO training of LoRA adapters, and the gate that they must pass. All private."""
