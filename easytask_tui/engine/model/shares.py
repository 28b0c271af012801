"""The slots that whole runs hold. What runs inside one uses those first, and takes only the rest from the pool.

Say a run holds 2 slots of `db`. Its first two steps that need one each take nothing more from the pool. A third takes
one, and gives it back when it ends.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

# The runs that something is inside, the nearest first, each with how many slots it is to hold. None changes nothing.
Within: TypeAlias = tuple[tuple[int, int | None], ...]


class _Share(NamedTuple):
    held: int = 0
    used: int = 0  # by what is inside, which may be more
    outer: Within = ()

    @property
    def size(self) -> int:
        return max(self.held, self.used)


class Shares:
    def __init__(self) -> None:
        self._by_run: dict[int, dict[str, _Share]] = {}

    def holds(self, run_id: int, pool: str) -> bool:
        return self._of(run_id, pool).held > 0

    def extra(self, pool: str, amount: int, within: Within) -> int:
        """What `add` would take from the pool."""
        for run_id, held in within:
            old = self._of(run_id, pool)
            amount = max(old.held if held is None else held, old.used + amount) - old.size
        return amount

    def add(self, pool: str, amount: int, within: Within) -> int:
        """Returns what that takes from the pool. A negative amount gives slots back."""
        for place, (run_id, held) in enumerate(within, 1):
            old, shares = self._of(run_id, pool), self._by_run.setdefault(run_id, {})
            new = shares[pool] = _Share(
                old.held if held is None else held, old.used + amount, as_they_are(within[place:])
            )
            amount = new.size - old.size
            if not new.size:
                del shares[pool]
            if not shares:
                del self._by_run[run_id]
        return amount

    def release(self, run_id: int) -> Iterator[tuple[str, int]]:
        """Each pool, with what that takes from it."""
        for pool, share in list(self._by_run.get(run_id, {}).items()):
            yield pool, self.add(pool, 0, ((run_id, 0), *share.outer))

    def _of(self, run_id: int, pool: str) -> _Share:
        return self._by_run.get(run_id, {}).get(pool, _Share())


def as_they_are(within: Within) -> Within:
    return tuple((run_id, None) for run_id, _ in within)
