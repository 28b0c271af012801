"""Past ten messages a minute to one notifier, the rest go as a digest that names them."""

from collections import deque
from collections.abc import Sequence

from easytask_tui.store.records import Delivery

DIGEST = "DIGEST"
MOST_MESSAGES, MINUTE = 10, 60.0
SHORTEST_WAIT = 3.0  # so that the rest of a burst can join the digest


class RateLimit:
    """For one notifier. Times are from the monotonic clock."""

    def __init__(self) -> None:
        self._sent: deque[float] = deque(maxlen=MOST_MESSAGES)
        self._digest_at = -MINUTE

    def note(self, now: float, *, is_digest: bool) -> None:
        if is_digest:
            self._digest_at = now
        else:
            self._sent.append(now)

    def is_reached(self, now: float) -> bool:
        return len(self._sent) == MOST_MESSAGES and now - self._sent[0] < MINUTE

    def time_to_digest(self, now: float) -> float:
        """There is one digest a minute. It never waits longer than a single message would."""
        return max(SHORTEST_WAIT, min(self._digest_at, self._sent[0]) + MINUTE - now)


def digest_of(deliveries: Sequence[Delivery]) -> Delivery:
    """One message in place of several that go to the same addresses."""
    by_status: dict[str, dict[str, None]] = {}
    for each in deliveries:
        by_status.setdefault(each.status, {})[each.name] = None
    counts = ", ".join(f"{len(names):,} {status}" for status, names in by_status.items())
    lines = [f"{status}: {', '.join(names)}" for status, names in by_status.items()]
    body = "\n\n".join(
        ["Too many alerts to send one by one. `easytask problems` lists what is open.", *lines]
    )
    subject = f"easytask digest of {len(deliveries):,} more alerts: {counts}"
    return deliveries[0]._replace(name="", run_id=None, status=DIGEST, subject=subject, body=body)
