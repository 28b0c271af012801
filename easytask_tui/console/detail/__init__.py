"""The panes under the grid, about the row at the cursor."""
