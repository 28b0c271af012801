"""The screen that lists the open problems."""
