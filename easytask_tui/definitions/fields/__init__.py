"""What each field may hold, and what it then means. `models` lists the fields."""
