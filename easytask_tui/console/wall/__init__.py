"""Every task on one screen."""
