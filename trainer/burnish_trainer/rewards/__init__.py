"""What a sample earns."""
