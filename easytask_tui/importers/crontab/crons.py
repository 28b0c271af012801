"""The two kinds of cron, and which of them this machine has."""

import os
import platform
import shutil
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

SYSTEM_FOLDERS = ("/usr/sbin", "/sbin")


class CronProgram(StrEnum):
    """In a command, Debian's makes one backslash of two, and cronie keeps both."""

    CRONIE = "cronie"
    DEBIAN = "debian"


def this_machines_cron() -> CronProgram:
    """With none installed, the one that its distribution usually has."""
    # Some distributions install cronie under the name `cron`, but its `crontab` has the name in it.
    with suppress(OSError):
        if (crontab := shutil.which("crontab")) and b"cronie" in Path(crontab).read_bytes():
            return CronProgram.CRONIE
    for folder in (*os.get_exec_path(), *SYSTEM_FOLDERS):
        for daemon, cron in (("crond", CronProgram.CRONIE), ("cron", CronProgram.DEBIAN)):
            if shutil.which(daemon, path=folder):
                return cron
    with suppress(OSError):
        release = platform.freedesktop_os_release()
        if {release["ID"], *release.get("ID_LIKE", "").split()} & {"debian", "ubuntu"}:
            return CronProgram.DEBIAN
    return CronProgram.CRONIE
