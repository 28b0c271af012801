"""What the sender of an event may act on."""

from collections.abc import Iterable
from typing import TypeAlias

from easytask_tui.engine.model.facts import Fact

# The teams of each of the sender's roles that allows the event. None if one of those is for all work.
Teams: TypeAlias = tuple[tuple[str, ...], ...] | None


class Rights(Fact):
    teams: Teams = None
    roles: tuple[str, ...] | None = None  # None for an event that a simulation assumes
    person: str | None = None


def cover(teams: Teams, needed: Iterable[str | None]) -> bool:
    """One role must have them all. Work with no team is only for a role with no `teams`."""
    if teams is None:
        return True
    wanted = {each and each.casefold() for each in needed}
    return any(wanted <= {each.casefold() for each in role} for role in teams)
