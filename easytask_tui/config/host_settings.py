"""A `[hosts.NAME]` table of the settings: how a host is reached, and how much it runs at once."""

from easytask_tui.config.validation.fields import Fields, PositiveCount


class HostSettings(Fields):
    max_parallel: PositiveCount | None = None
