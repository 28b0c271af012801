"""The audit trail: every event, with who sent it and the answer."""
