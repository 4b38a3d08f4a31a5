"""A simulated typist makes feedback; adapters trained on it are judged on other files."""
