"""Fixes: which of them are safe, and how they are applied."""
