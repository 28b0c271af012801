"""Alerts: writing each message, queueing it, and sending it."""
