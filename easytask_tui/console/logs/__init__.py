"""Output of any size."""
