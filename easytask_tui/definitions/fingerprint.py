"""A quick way to tell that the files have changed."""

import hashlib
from pathlib import Path

from easytask_tui.config import machine_zone
from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.reading.files import Files


def fingerprint(workspace: Workspace, settings: Settings) -> str:
    """Changes whenever a file that a load would read does. It opens none of them."""
    files = Files(workspace, problems=[])
    paths = [workspace.settings_file, *files.definitions(settings.definitions), *files.calendars()]
    paths += machine_zone.files()
    return hashlib.sha256(ascii([(str(path), _stamp(path)) for path in paths]).encode()).hexdigest()[:16]


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_ino, status.st_size, status.st_mode, status.st_mtime_ns, status.st_ctime_ns
