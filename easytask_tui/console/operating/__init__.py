"""From a key to an event: the question, the request, and showing the answers."""
