"""What is kept: tables, migrations and queries."""
