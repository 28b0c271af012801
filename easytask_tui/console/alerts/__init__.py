"""Alerts, and the state of their delivery."""
