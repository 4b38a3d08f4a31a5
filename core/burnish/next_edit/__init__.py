"""From what the user has typed to the next place that needs the same. Start at `predictor`."""
