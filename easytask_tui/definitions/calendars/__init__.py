"""From the files in `calendars/` to the calendars that jobs name."""
