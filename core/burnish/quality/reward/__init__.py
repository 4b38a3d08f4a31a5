"""The one reward: what a completion adds to its file, however it is hidden."""
