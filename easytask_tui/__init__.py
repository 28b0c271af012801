"""A job scheduler for shell commands that lives in a terminal."""
