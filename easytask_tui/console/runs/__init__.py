"""The runs of one job that are open, or have a problem."""
