"""The analyzers. Each turns what one tool reports into findings of the catalogue's rules."""
