"""Rules of the reliability dimension."""
