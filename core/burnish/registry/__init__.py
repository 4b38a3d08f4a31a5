"""What the home folder knows of models, adapters, runs and the running server."""
