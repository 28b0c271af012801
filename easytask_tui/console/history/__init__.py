"""A job's tasks by its runs."""
