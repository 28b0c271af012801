"""From the files of a workspace to a checked catalogue."""
