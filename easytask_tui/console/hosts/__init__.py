"""The hosts screen: workers, what they run, and hosts that have none."""
