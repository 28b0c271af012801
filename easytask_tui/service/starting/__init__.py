"""The ways in which a scheduler comes to run: in a thread, detached, for one command, or by systemd."""
