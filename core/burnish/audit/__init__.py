"""`burnish audit`: a project's pinned dependencies against OSV's advisories. No score uses it."""
