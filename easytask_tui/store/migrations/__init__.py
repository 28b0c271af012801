"""The history of the format of the store."""
