"""From AutoSys's JIL to definitions."""
