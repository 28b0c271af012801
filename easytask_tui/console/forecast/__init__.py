"""The hours and days to come."""
