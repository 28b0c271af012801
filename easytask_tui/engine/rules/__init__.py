"""How the model changes. Rules deal in typed facts, and never in words."""
