"""The machine's time zone, which can change while a scheduler runs."""

import hashlib
import os
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Annotated, TypeAlias
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import PlainSerializer, PlainValidator

from easytask_tui.config.validation.problems import InvalidDefinitions, error
from easytask_tui.config.workspace import SETTINGS_FILE

_WEEKS = [datetime(2024, 1, 1, tzinfo=UTC) + timedelta(weeks=week) for week in range(52 * 15)]
_unnamed_zones: dict[str, ZoneInfo] = {}  # zones read from a file, which have no known name


def read() -> str:
    """The name of the machine's zone now. A zone without a name is given one, made from its offsets."""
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
    _unnamed_zones.setdefault(name := f"{zone.tzname(_WEEKS[0])} ({digest})", zone)
    return name


def zone_of(name: str | None) -> ZoneInfo:
    """If the name is None or unknown, the machine's zone as this process first read it."""
    if name:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return _unnamed_zones.get(name) or ZoneInfo(name)
    return _first_found()


@cache
def _first_found() -> ZoneInfo:
    return zone_of(read())


def name_of(zone: ZoneInfo) -> str:
    return next((name for name, each in _unnamed_zones.items() if each is zone), str(zone))


def files() -> list[Path]:
    """The files that the machine's zone is read from."""
    named = os.environ.get("TZ", "").removeprefix(":")
    return [Path(named)] if os.path.isabs(named) else [Path("/etc/localtime"), Path("/etc/timezone")]


def _offsets(zone: ZoneInfo) -> list[timedelta | None]:
    return list(map(zone.utcoffset, _WEEKS))


# As JSON it is its name, which a zone that was read from a file lacks until it is given one here.
Zone: TypeAlias = Annotated[ZoneInfo, PlainSerializer(name_of), PlainValidator(zone_of)]
