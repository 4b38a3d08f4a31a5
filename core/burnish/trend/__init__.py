"""`burnish trend`: a project's scores over its history, read straight from git."""
