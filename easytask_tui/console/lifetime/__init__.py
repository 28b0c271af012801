"""The console as a process: its terminal, its own scheduler, and how it ends."""
