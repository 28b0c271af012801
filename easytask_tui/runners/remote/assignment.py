"""Writing the assignment for another host, which has none of the workspace's files."""

from __future__ import annotations

from pathlib import Path

from easytask_tui.config.profiles import is_in_workspace, places_for
from easytask_tui.config.settings import Settings
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.runners.assignment import assignment_for
from easytask_tui.runners.order import Assignment, Rejection
from easytask_tui.runners.secrets import Undeclared

_LARGEST_PROFILE = 100_000  # it must fit in one environment variable


def assignment_to_send(launch: Launch, root: Path, settings: Settings) -> Assignment:
    assignment = assignment_for(launch, settings)
    if name := assignment["profile"]:
        assignment["profile_text"] = _profile_text(name, root)
    for source in assignment["secrets"].values():
        if (undeclared := Undeclared.parse(source)) and (text := _profile_text(undeclared.profile, root)):
            assignment["secret_profiles"][undeclared.profile] = text
    return assignment


def _profile_text(name: str, root: Path) -> str | None:
    """A profile in the workspace is sent with the task. An absolute path is read on the host."""
    if not name or not is_in_workspace(name):
        return None
    for path in filter(Path.is_file, map(Path, places_for(name, str(root), str))):
        try:
            if path.stat().st_size > _LARGEST_PROFILE:
                raise Rejection(f"the profile {path} is past the limit of 100 KB for another host")
            return path.read_text(encoding="utf-8-sig")
        except (OSError, UnicodeDecodeError) as error:
            raise Rejection(f"cannot send the profile {path}: {error}") from None
    return None
