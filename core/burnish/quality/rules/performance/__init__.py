"""Rules of the performance dimension."""
