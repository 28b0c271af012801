"""Checking what a user wrote, and saying what is wrong with it. Settings and definitions share this."""
