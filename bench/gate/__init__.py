"""The gate and the trend on real repositories."""
