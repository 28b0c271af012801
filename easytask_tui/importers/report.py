"""What became of each job."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from easytask_tui.definitions.catalogue import Source


class Match(StrEnum):
    SAME = "same"
    DIFFERS = "differs"
    NEEDS_HAND = "needs a hand"


@dataclass(eq=False)
class Outcome:
    source: Source
    name: str = ""  # its full name here
    timing: list[str] = field(default_factory=list)  # the differences in when or whether it runs
    differences: list[str] = field(default_factory=list)  # the others
    remarks: list[str] = field(default_factory=list)  # with no effect on running
    obstacles: list[str] = field(default_factory=list)  # why it needs a hand

    @property
    def match(self) -> Match:
        if self.obstacles:
            return Match.NEEDS_HAND
        return Match.DIFFERS if self.timing or self.differences else Match.SAME

    def record(self) -> dict[str, Any]:
        notes = list(dict.fromkeys(self.obstacles + self.timing + self.differences + self.remarks))
        return {"name": self.name, **self.source._asdict(), "class": self.match.value, "notes": notes}
