"""The live graph of a group, and of groups."""
