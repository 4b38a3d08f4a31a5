"""Editors, training and adapter swaps, all at once and for a long time."""
