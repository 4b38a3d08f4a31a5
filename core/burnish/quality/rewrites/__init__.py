"""Asking the model to rewrite code, and judging what it writes."""
