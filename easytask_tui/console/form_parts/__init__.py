"""What the dependency builder and the form for a new job share."""
