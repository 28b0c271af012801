"""The grid as it was."""
