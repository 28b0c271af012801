"""Who is calling, and what they may do."""

import hashlib
import hmac
import pwd
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

from easytask_tui.engine.model.events import Verb

if TYPE_CHECKING:
    from easytask_tui.config.settings import Settings


class Role(StrEnum):
    OWNER = "owner"
    OPERATOR = "operator"
    VIEWER = "viewer"


@dataclass(frozen=True, slots=True)
class Caller:
    name: str
    role: Role
    origin: str

    def why_not(self, verb: Verb) -> str | None:
        if self.role is Role.VIEWER:
            return f"{self.name} is a viewer here, and may not send events; the owner lists who may under `operators`"
        if verb is Verb.ADHOC_TASK and self.role is not Role.OWNER:
            return "only the workspace's owner may run a command that is not in its definitions"
        return None


def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"uid {uid}"


def local_caller(uid: int, origin: str, owner: int, settings: "Settings") -> Caller:
    """Whoever reaches the socket at all is the owner, a member of the shared group, or root."""
    name = user_name(uid)
    if uid == owner:
        return Caller(name, Role.OWNER, origin)
    return Caller(name, Role.OPERATOR if name in settings.operators else Role.VIEWER, origin)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="surrogateescape")).hexdigest()


def token_caller(token: str, origin: str, settings: "Settings") -> Caller | None:
    digest = digest_of(token)
    for known in settings.api.tokens if settings.api else ():
        if hmac.compare_digest(digest, known.sha256.lower()):
            return Caller(f"token:{known.name}", Role(known.role), origin)
    return None
