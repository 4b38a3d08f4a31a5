"""The next edit, replayed on real commits and timed."""
