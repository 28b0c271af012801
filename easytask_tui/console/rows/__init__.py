"""The rows of the grid and how they are arranged, with nothing of how they are drawn."""
