"""Starting, watching and stopping commands."""
