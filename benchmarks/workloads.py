"""The graphs that every scheduler is given, and what is read from their side effects."""

from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import median

AT_ONCE = 8


@dataclass(frozen=True)
class Graph:
    size: int
    is_chain: bool  # else no task depends on another

    @property
    def names(self) -> list[str]:
        return [f"t{number}" for number in range(self.size)]

    @property
    def upstream(self) -> dict[str, str]:
        return {later: earlier for earlier, later in pairwise(self.names)} if self.is_chain else {}

    def has_run(self, folder: Path) -> bool:
        stamps = folder / "stamps"
        return stamps.exists() and stamps.read_text().count("\n") == self.size

    def figure(self, folder: Path) -> float:
        """For a chain, the median gap between starts in milliseconds; else starts a second."""
        stamps = sorted(map(float, (folder / "stamps").read_text().split()))
        assert len(stamps) == self.size, f"{len(stamps)} of {self.size} tasks ran"
        if self.is_chain:
            return 1000 * median(later - earlier for earlier, later in pairwise(stamps))
        return (self.size - 1) / (stamps[-1] - stamps[0])


CHAIN = Graph(100, is_chain=True)
FAN_OUT = Graph(500, is_chain=False)


def command(folder: Path) -> str:
    return f"date +%s.%N >> {folder}/stamps"
