"""What the engine knows: runs, task runs, waits, causes, events and the board."""
