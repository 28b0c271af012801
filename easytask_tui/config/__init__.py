"""The workspace, its settings and their secrets."""
