"""Past runs, and the grid as it was."""
