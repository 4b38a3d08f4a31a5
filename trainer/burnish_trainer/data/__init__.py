"""Tasks: from the user's records, and from problems with unit tests."""
