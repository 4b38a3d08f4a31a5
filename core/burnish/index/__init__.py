"""What the files of a project tell one another, gathered without running them."""
