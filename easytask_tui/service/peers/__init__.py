"""Several schedulers on one store in PostgreSQL. One leads, and the others stand by."""
