"""The Unix user that a command runs as."""

from __future__ import annotations

import ctypes
import os
import pwd
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from typing import Any

from easytask_tui.runners.order import Rejection

_libc = ctypes.CDLL(None)
_NO_CHANGE = nullcontext()


class Account:
    def __init__(self, name: str | None, inherited: Mapping[str, str]) -> None:
        self.environment = dict(inherited)
        self._other: pwd.struct_passwd | None = None
        if name is None:
            if not {"HOME", "USER", "LOGNAME"} <= inherited.keys():
                self.environment = _own_variables() | self.environment
            return
        try:
            user = pwd.getpwnam(name)
        except KeyError:
            raise Rejection(f'there is no user "{name}" on this host; fix run_as_user') from None
        self.environment |= _variables(user)
        if user.pw_uid != os.geteuid():
            if os.geteuid() != 0:
                raise Rejection(
                    f'only root can run a command as "{name}"; remove run_as_user, or run as root'
                )
            self._other = user

    @property
    def is_another_user(self) -> bool:
        return self._other is not None

    @property
    def uid(self) -> int:
        return self._other.pw_uid if self._other else os.geteuid()

    def take_groups(self) -> None:
        """Permanently. Groups belong to the whole process, and add nothing to what root may do."""
        if self._other:
            os.initgroups(self._other.pw_name, self._other.pw_gid)

    def use_for_files_in_this_thread(self) -> None:
        """After `take_groups`. Unlike `acting`, it leaves the other threads their rights."""
        if self._other:
            _libc.setfsgid(self._other.pw_gid)
            _libc.setfsuid(self._other.pw_uid)

    def expand_home(self, path: str) -> str:
        if path.partition("/")[0] == "~":
            return self.environment.get("HOME", "~") + path[1:]
        return os.path.expanduser(path)

    def give(self, descriptor: int) -> None:
        if self._other:
            os.fchown(descriptor, self._other.pw_uid, self._other.pw_gid)

    def acting(self) -> AbstractContextManager[None]:
        """Within this, files are opened and made with the user's rights alone."""
        return self._acting_as(self._other) if self._other else _NO_CHANGE

    @staticmethod
    @contextmanager
    def _acting_as(user: pwd.struct_passwd) -> Iterator[None]:
        groups, group = os.getgroups(), os.getegid()
        try:
            os.initgroups(user.pw_name, user.pw_gid)
            os.setegid(user.pw_gid)
            os.seteuid(user.pw_uid)
        except OSError as error:
            raise Rejection(f'cannot become the user "{user.pw_name}": {error.strerror}') from None
        else:
            yield
        finally:
            with suppress(PermissionError):  # what could not be changed needs no changing back
                os.seteuid(0)
                os.setegid(group)
                os.setgroups(groups)

    @property
    def credentials(self) -> dict[str, Any]:
        """What makes `Popen` start a process as this user."""
        if not (user := self._other):
            return {}
        groups = os.getgrouplist(user.pw_name, user.pw_gid)
        return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": groups}


@cache
def _own_variables() -> dict[str, str]:
    try:
        return _variables(pwd.getpwuid(os.geteuid()))
    except KeyError:  # containers run under uids that have no name
        return {}


def _variables(user: pwd.struct_passwd) -> dict[str, str]:
    return {"HOME": user.pw_dir, "USER": user.pw_name, "LOGNAME": user.pw_name}
