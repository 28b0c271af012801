"""Who is calling, and what they may do."""

import pwd
from dataclasses import dataclass
from enum import StrEnum

from easytask_tui.definitions.workspace import Workspace
from easytask_tui.engine.events import Verb


class Role(StrEnum):
    OWNER = "owner"
    VIEWER = "viewer"


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    role: Role
    origin: str

    def why_not(self, verb: Verb) -> str | None:
        if self.role is Role.VIEWER:
            return f"{self.name} is a viewer of this workspace, and may not send events"
        return None


def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"uid {uid}"


def local_caller(uid: int, origin: str, workspace: Workspace) -> Caller:
    return Caller(user_name(uid), Role.OWNER if uid == workspace.owner else Role.VIEWER, origin)
