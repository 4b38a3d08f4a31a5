"""What the rest of a project tells the model about a cursor: pieces of code, and known names."""
