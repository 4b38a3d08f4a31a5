"""Changes to the shape of a function that keep what it does."""
