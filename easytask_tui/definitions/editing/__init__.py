"""Writes changes back into the files, and leaves the rest of each file as it was."""
