"""Edits on demand: where they come from, and the one check that each must pass."""
