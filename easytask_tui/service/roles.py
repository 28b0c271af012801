"""Who is calling, and what they may do."""

import grp
import hashlib
import hmac
import os
import pwd
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

from easytask_tui.engine.model.events import OPTIONS, Verb
from easytask_tui.engine.model.rights import Rights, Teams, cover

if TYPE_CHECKING:
    from easytask_tui.config.role_settings import RoleSettings
    from easytask_tui.config.settings import Settings


class Role(StrEnum):
    """Those that are built in."""

    OWNER = "owner"
    OPERATOR = "operator"
    VIEWER = "viewer"


class Grant(NamedTuple):
    """What one role of the settings allows."""

    role: str
    events: tuple[str, ...]
    teams: tuple[str, ...] | None


@dataclass(frozen=True, slots=True)
class ApiCaller:
    name: str
    role: Role
    origin: str
    grants: tuple[Grant, ...] = ()
    person: str | None = None  # None for a token that names no `user`

    @property
    def title(self) -> str:
        """The role that says most about it."""
        return self.grants[0].role if self.grants and self.role is Role.VIEWER else self.role

    @property
    def may_send(self) -> bool:
        """Any event at all."""
        return self.role is not Role.VIEWER or any(each.events for each in self.grants)

    def _teams_for(self, verb: Verb) -> Teams:
        allowing = [each.teams for each in self.grants if verb in each.events]
        return None if self.role is not Role.VIEWER or None in allowing else tuple(filter(None, allowing))

    def rights_for(self, verb: Verb) -> Rights:
        built_in = (Role.OWNER, Role.OPERATOR) if self.role is Role.OWNER else (self.role,)
        roles = (*map(str, built_in), *(each.role for each in self.grants))
        return Rights(self._teams_for(verb), roles, self.person)

    def why_not(self, verb: Verb) -> str | None:
        """Whatever its target. The engine checks that."""
        if not self.may_send:
            remedy = (
                "gives a token its `role`"
                if self.name.startswith("token:")
                else "lists who may under `operators`"
            )
            return f"{self.name} is a viewer here, and may not send events; the owner {remedy}"
        if verb is Verb.ADHOC_TASK and self.role is not Role.OWNER:
            return "only the workspace's owner may run a command that is not in its definitions"
        if (teams := self._teams_for(verb)) == ():
            return f"no role of {self.name} has {verb} among its `events`"
        if teams is not None and "target" not in OPTIONS[verb]:
            return (
                f"{self.name} may not send {verb}, which is for everything; that needs a role with no `teams`"
            )
        return None

    def may(self, verb: Verb, teams: Iterable[str | None]) -> bool:
        return self.why_not(verb) is None and cover(self._teams_for(verb), teams)


def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"uid {uid}"


def local_caller(uid: int, origin: str, owner: int, settings: "Settings") -> ApiCaller:
    """Whoever reaches the socket at all is the owner, a member of the shared group, or root."""
    name = user_name(uid)
    if uid == owner:
        role = Role.OWNER
    elif name in settings.operators:
        role = Role.OPERATOR
    else:
        role = Role.VIEWER
    groups = _groups_of(name) if any(each.groups for each in settings.roles.values()) else set()
    grants = (
        _grant(role_name, each)
        for role_name, each in settings.roles.items()
        if name in each.users or not groups.isdisjoint(each.groups)
    )
    return ApiCaller(name, role, origin, tuple(grants), name)


def _groups_of(name: str) -> set[str]:
    """As the system has them now, so that someone who is taken out of one need not log out."""
    found = set()
    with suppress(KeyError):
        for gid in os.getgrouplist(name, pwd.getpwnam(name).pw_gid):
            with suppress(KeyError):
                found.add(grp.getgrgid(gid).gr_name)
    return found


def _grant(name: str, role: "RoleSettings") -> Grant:
    return Grant(name, role.events, role.teams)


def digest_of(token: str) -> str:
    return hashlib.sha256(token.encode(errors="surrogateescape")).hexdigest()


def token_caller(token: str, origin: str, settings: "Settings") -> ApiCaller | None:
    digest = digest_of(token)
    for known in settings.api.tokens if settings.api else ():
        if not hmac.compare_digest(digest, known.sha256.lower()):
            continue
        own = settings.roles.get(known.role)
        role, grants = (Role.VIEWER, (_grant(known.role, own),)) if own else (Role(known.role), ())
        return ApiCaller(f"token:{known.name}", role, origin, grants, known.user)
    return None
