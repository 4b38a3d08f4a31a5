"""A run from its tasks to the gate's decision, for each kind of run."""
