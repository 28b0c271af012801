"""The part of the state's disk that large outputs must leave free, so that all else can go on."""

from __future__ import annotations

import os

LARGE_OUTPUT = 16 << 20
_LARGEST_RESERVE = 1 << 30


def is_down_to_reserve(folder: str | os.PathLike[str], *, was: bool = False) -> bool:
    """If it `was`, a tenth more must be free, so that the answer does not change with every small file."""
    try:
        disk = os.statvfs(folder)
    except OSError:
        return False
    reserve = min(_LARGEST_RESERVE, disk.f_blocks * disk.f_frsize // 10)
    return disk.f_bavail * disk.f_frsize < (reserve + reserve // 10 if was else reserve)
