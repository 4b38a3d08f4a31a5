"""Rules of the maintainability dimension."""
