"""A server's `Retry-After`, on our own requests and on those that Apprise makes."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

from easytask_tui.engine.explain.phrases import span
from easytask_tui.service.alerts.outcome import TIMEOUT, SendResult

LONGEST = 6 * 3600.0  # so that one wrong header cannot silence a notifier for days
_asked = threading.local()


def wait_in(headers: Any) -> float:
    """In seconds. 0 if there is no such header, or it cannot be read."""
    written = (headers.get("Retry-After") or "").strip()
    if written.replace(".", "", 1).isdecimal():
        return min(float(written), LONGEST)
    if (until := _instant(written)) is None:
        return 0
    now = _instant(headers.get("Date") or "") or time.time()  # the server's clock may differ from ours
    return min(max(until - now, 0), LONGEST)


def _instant(date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


def with_wait(outcome: SendResult, wait: float) -> SendResult:
    if outcome.taken or not wait:
        return outcome
    return outcome._replace(error=f"{outcome.error}; it asked for a wait of {span(wait)}", wait=wait)


def through_apprise(send: Callable[[], SendResult]) -> SendResult:
    _watch_responses()
    _asked.wait, _asked.status = 0, None
    outcome = send()
    if not outcome.taken and _asked.wait > TIMEOUT:
        outcome = SendResult(False, f"the server answered {_asked.status}")
    return with_wait(outcome, _asked.wait)


@cache
def _watch_responses() -> None:
    """Apprise shows its caller no response, and takes no session. Every one of its services uses `requests`."""
    import requests

    send = requests.Session.send

    def watched(session: requests.Session, request: Any, **options: Any) -> Any:
        response = send(session, request, **options)
        if not response.ok and (wait := wait_in(response.headers)):
            _asked.wait, _asked.status = wait, response.status_code
            if wait > TIMEOUT:  # some services would sleep through it, and send after their try was given up
                raise requests.RequestException
        return response

    requests.Session.send = watched  # type: ignore[method-assign,assignment]
