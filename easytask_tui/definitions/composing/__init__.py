"""Checking a dependency or a definition while it is typed, before any file has it."""
