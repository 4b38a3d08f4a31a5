"""LSP on the wire, and the editor's documents and settings as they arrive by it."""
