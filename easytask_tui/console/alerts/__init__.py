"""Alerts, and how the delivery of each stands."""
