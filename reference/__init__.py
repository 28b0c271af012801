"""Writes the pages of the manual that list fields, settings, commands and keys: `make docs`."""
