"""Where a profile is, and whether a shell can read it. Supervisors import this."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Callable

MOST_READ = 1 << 20
_CARRIAGE_RETURN = re.compile(rb"\r\n|\A[^\n\r]*\r[^\n]*\Z")


def places_for(name: str, workspace: str, expand_home: Callable[[str], str]) -> list[str]:
    as_name = os.path.join(workspace, "profiles", name)
    as_path = os.path.join(workspace, expand_home(name))
    if "/" in name:
        return [as_path, as_name, f"{as_name}.sh"]
    return [as_name, f"{as_name}.sh", as_path]


def is_in_workspace(name: str) -> bool:
    """Any other is read on the task's host."""
    return not name.startswith(("/", "~"))


def fault_in(content: bytes) -> tuple[str, str] | None:
    """What the shell would misread, worded to follow the profile's name; and how to fix it."""
    if b"\0" in content:
        return "holds a NUL byte, as UTF-16 does", "Save it as UTF-8."
    if content.startswith(codecs.BOM_UTF8):  # the shell would take the first line for a command
        return "starts with a byte-order mark", "Save it without one."
    if match := _CARRIAGE_RETURN.search(content):  # the shell would keep it in the value
        line = content.count(b"\n", 0, match.start()) + 1
        return f"has a Windows or old Mac line end (CRLF or CR) on line {line}", "Save it with LF."
    return None
