"""The machine's time zone, which can change while a scheduler runs."""

import hashlib
import os
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from easytask_tui.config.validation.problems import InvalidDefinitions, error
from easytask_tui.config.workspace import SETTINGS_FILE

_WEEKS = [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(weeks=week) for week in range(52 * 15)]
_copied: dict[str, ZoneInfo] = {}  # those that came from a file of no known name


def read() -> str:
    """Its name, as it is now. One that has none gets a name that changes with its offsets."""
    import tzlocal  # not needed if the settings name a zone

    time.tzset()
    try:
        zone = tzlocal.reload_localzone()
    except (ZoneInfoNotFoundError, ValueError, OSError):
        fault = "the machine's time zone cannot be told from $TZ or /etc/localtime"
        remedy = 'Name one in the settings, as in timezone = "Europe/London".'
        raise InvalidDefinitions([error(SETTINGS_FILE, None, fault, remedy)]) from None
    with suppress(ZoneInfoNotFoundError, ValueError, OSError):
        # "localtime" is a name for whatever the machine has.
        named = ZoneInfo(str(zone))
        if str(zone) != "localtime" and (named is zone or _offsets(named) == _offsets(zone)):
            return str(zone)
    digest = hashlib.sha256(repr(_offsets(zone)).encode()).hexdigest()[:6]
    _copied.setdefault(name := f"{zone.tzname(_WEEKS[0])} ({digest})", zone)
    return name


def zone_of(name: str | None) -> ZoneInfo:
    """The one that this process first found, if the name is None or no longer known."""
    if name:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return _copied.get(name) or ZoneInfo(name)
    return _first_found()


@cache
def _first_found() -> ZoneInfo:
    return zone_of(read())


def name_of(zone: ZoneInfo) -> str:
    return next((name for name, each in _copied.items() if each is zone), str(zone))


def files() -> list[Path]:
    """Those that it is read from."""
    named = os.environ.get("TZ", "").removeprefix(":")
    return [Path(named)] if os.path.isabs(named) else [Path("/etc/localtime"), Path("/etc/timezone")]


def _offsets(zone: ZoneInfo) -> list[timedelta | None]:
    return list(map(zone.utcoffset, _WEEKS))
