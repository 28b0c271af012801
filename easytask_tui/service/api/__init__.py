"""The scheduler's side of a request: `listeners` accept it, `routes` read it, and `event_handler` answers."""
