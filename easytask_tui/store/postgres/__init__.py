"""What is particular to a store in PostgreSQL. Importing its modules needs the extra `postgres`."""
