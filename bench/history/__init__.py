"""The history replay: a typist writes what a repository's commits added, with suggestions on."""
