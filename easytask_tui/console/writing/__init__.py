"""Changing the files from the console: what the builder and the form share, and `$EDITOR`."""
