"""From a key to an event: what is asked first, what is sent, and how the answers are told."""
