"""Source text: parsing it, and recovering or repairing it where it is unfinished."""
