"""Past ten messages a minute to one notifier, the rest go as a digest that names them."""

from collections import deque
from collections.abc import Sequence

from easytask_tui.store.records import Delivery

DIGEST = "DIGEST"
MOST_MESSAGES, MINUTE = 10, 60.0
GATHERING = 3.0  # a burst is seldom over by its eleventh message


class Pace:
    """Of one notifier. Times are the monotonic clock's."""

    def __init__(self) -> None:
        self._sent: deque[float] = deque(maxlen=MOST_MESSAGES)
        self._digest_at = -MINUTE

    def note(self, now: float, *, is_digest: bool) -> None:
        if is_digest:
            self._digest_at = now
        else:
            self._sent.append(now)

    def room(self, now: float) -> int:
        return MOST_MESSAGES - sum(now - each < MINUTE for each in self._sent)

    def digest_due(self, now: float) -> float:
        """How long to wait. There is one digest a minute, and none is later than a single message would be."""
        return max(GATHERING, min(self._digest_at, self._sent[0]) + MINUTE - now)


def digest_of(deliveries: Sequence[Delivery]) -> Delivery:
    """Of alerts to the same addresses."""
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
