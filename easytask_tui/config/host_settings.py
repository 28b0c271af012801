"""A `[hosts.NAME]` table of the settings: how a host is reached, and how much it runs at once."""

import re
from collections.abc import Iterable
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from easytask_tui.config.validation import values
from easytask_tui.config.validation.fields import Fields, PositiveCount, Text
from easytask_tui.config.validation.problems import BadValue

_DESTINATION = re.compile(
    r"ssh://[\w.@%:\[\]-]+|(\w[\w.@\\-]*@)?(\w[\w.+-]*|[\da-fA-F]*:[\da-fA-F]*:[\w:.%]*)"
)
_PASSWORD = re.compile(r"ssh://[^@]*:.*@")


def _destination(value: object) -> str:
    """A bad value is not shown, since it may hold a password."""
    written = values.text(value).strip()
    if not _DESTINATION.fullmatch(written) or _PASSWORD.match(written):
        remedy = 'Write "USER@HOST", "ssh://USER@HOST:PORT" or an alias. Options belong in ssh\'s own config.'
        raise BadValue("is not a destination for ssh", remedy)
    return written


def _destinations(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    listed = value if isinstance(value, list | tuple) else [value]
    found = tuple(map(_destination, listed))
    if len(set(found)) < len(found):
        raise BadValue("has a machine twice", "Name each once.")
    return found


def names_of_machine(host_name: str, local_hosts: Iterable[str] = ()) -> frozenset[str]:
    """Those by which `run_on_host` can mean it, in lower case."""
    return frozenset(map(str.casefold, ("localhost", host_name, host_name.partition(".")[0], *local_hosts)))


class HostSettings(Fields):
    # The machines that share its tasks. With none it is a worker, or this machine.
    ssh: Annotated[tuple[str, ...], BeforeValidator(_destinations)] = ()
    ssh_config: Text | None = None
    max_parallel: PositiveCount | None = None

    @model_validator(mode="after")
    def _check_ssh_config(self) -> Self:
        if self.ssh_config and not self.ssh:
            raise BadValue('has "ssh_config" and no "ssh"', 'Add the destination, as in ssh = "batch@db1".')
        return self
