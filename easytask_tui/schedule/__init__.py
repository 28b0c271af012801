"""When things fire."""
