"""The scheduler process: its loop, its lock, its API and the client of that API."""
