"""Where values come from, and what cleaned or checked them on the way."""
