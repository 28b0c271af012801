"""Telling people: from an incident to a message, and from the outbox to its service."""
