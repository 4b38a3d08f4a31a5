"""The language server: diagnostics, lenses, ghost text and what became of it. All private."""
