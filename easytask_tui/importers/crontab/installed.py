"""Which lines this machine's cron runs. It only reads."""

import subprocess
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from pathlib import Path

from easytask_tui.importers.crontab.crons import CronProgram
from easytask_tui.importers.crontab.reading import CrontabEntry, read_crontab

USERS_CRONTABS = ("/var/spool/cron/*", "/var/spool/cron/crontabs/*", "/var/spool/cron/tabs/*")
SYSTEM_CRONTABS = ("/etc/crontab", "/etc/cron.d/*")
_NEVER_READ = ("~", ".rpmsave", ".rpmorig", ".rpmnew", ".dpkg-old", ".dpkg-dist")


def installed_lines(cron: CronProgram) -> dict[tuple[str, str], str]:
    """Where each line is, by its `key`. What this user may not read is left out."""
    return {
        key(entry): place
        for place, data, system in _crontabs()
        for entry in read_crontab(
            place, data.decode(errors="surrogateescape"), system=system, cron=cron
        ).entries
    }


def key(entry: CrontabEntry) -> tuple[str, str]:
    return entry.times.lower(), " ".join(entry.command.split())


def _crontabs() -> Iterator[tuple[str, bytes, bool]]:
    with suppress(OSError, subprocess.TimeoutExpired):
        listed = subprocess.run(["crontab", "-l"], stdin=subprocess.DEVNULL, capture_output=True, timeout=10)
        yield "your crontab", listed.stdout, False
    for pattern in USERS_CRONTABS + SYSTEM_CRONTABS:
        for path in glob(pattern):
            with suppress(OSError):
                if Path(path).is_file() and not path.endswith(_NEVER_READ):
                    yield path, Path(path).read_bytes(), pattern in SYSTEM_CRONTABS
