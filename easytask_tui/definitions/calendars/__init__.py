"""From the CSV files in `calendars/` to the calendars that jobs name."""
