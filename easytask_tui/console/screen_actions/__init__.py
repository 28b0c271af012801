"""The rows that each screen adds to the table of actions."""
