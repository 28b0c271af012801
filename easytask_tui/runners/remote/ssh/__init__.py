"""Messages over SSH. The agent is sent with each connection, and lasts as long as it does."""
