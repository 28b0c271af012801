"""The command that reaches an SSH host, with the options that override ssh's own config.

ssh passes none of its options to the ssh that it starts for a jump host. So `ssh -G` is asked what the config says of
the host, and each jump becomes a `ProxyCommand` that has the options too.
"""

from __future__ import annotations

import os
import re
import shlex
import socket
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from easytask_tui.config.host_settings import HostSettings
from easytask_tui.config.validation.wording import printable
from easytask_tui.runners.remote.ssh import bundle

_FOR_EVERY_HOP = (
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "NoHostAuthenticationForLocalhost=no",
    "ForwardAgent=no",
    "ForwardX11=no",
    "ConnectTimeout=10",
    "LogLevel=ERROR",
)
_FOR_THE_HOST = (
    "ControlPath=none",  # a shared connection that has died would stop every later try
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "PermitLocalCommand=no",
)
# An ssh older than 8.7 would refuse these, so each is given only if `ssh -G` prints it.
_IF_KNOWN = {"stdinnull": "no", "forkafterauthentication": "no", "sessiontype": "default"}
_JUMP = re.compile(r"(?:(?P<user>.*)@)?(?:\[(?P<address>.*)\]|(?P<name>[^:]*))(?::(?P<port>\d+))?")
_PROXY_THAT_IS_SSH = re.compile(r"(?:exec\s+)?(?:\S*/)?ssh(?=\s)")
_MOST_JUMPS = 5
_CONFIG_WITHIN = 10.0


class NoRoute(Exception):
    """ssh cannot be started, or cannot read its config."""


class Destination(NamedTuple):
    name: str
    config: str | None

    @classmethod
    def each_of(cls, host: HostSettings, root: Path) -> list[Destination]:
        config = str(root / os.path.expanduser(host.ssh_config)) if host.ssh_config else None
        return [cls(name, config) for name in host.ssh]


class SshRoute(NamedTuple):
    command: list[str]
    server: tuple[str, str]  # the address and port that it connects to first
    login: str  # the same for names that log in to one account in one way
    has_jump: bool


def route_to(destination: Destination) -> SshRoute:
    """It blocks."""
    ssh = ["ssh", *(("-F", destination.config) if destination.config else ())]
    target = ["--", destination.name]
    config = _config_of([*ssh, *target])
    options, first_hop = _options(ssh, config, jumps=0)
    command = [*ssh, "-T", *options, *(f"-o{each}" for each in _FOR_THE_HOST), *target, bundle.REMOTE_COMMAND]
    return SshRoute(
        command,
        server=(_address_of(first_hop), first_hop.get("port", "")),
        login=repr({key: value for key, value in config.items() if key != "host"}),
        has_jump=not config.keys().isdisjoint(("proxyjump", "proxycommand")),
    )


def _options(ssh: list[str], config: dict[str, str], jumps: int) -> tuple[list[str], dict[str, str]]:
    """The options for the host that has this config, and the config of the first hop on the way to it."""
    options = [f"-o{each}" for each in _FOR_EVERY_HOP]
    options += (f"-o{key}={value}" for key, value in _IF_KNOWN.items() if key in config)
    if "proxyjump" in config:
        if jumps == _MOST_JUMPS:
            raise NoRoute(
                f"it has more than {_MOST_JUMPS} jump hosts; does ProxyJump apply to a jump host itself?"
            )
        earlier, _, last = _with_tokens_filled(config["proxyjump"], config).rpartition(",")
        target = _arguments_for(last)
        of_the_jump = _config_of([*ssh, *(("-J", earlier) if earlier else ()), *target])
        inner, first_hop = _options(ssh, of_the_jump, jumps + 1)
        before, after = (shlex.join(each).replace("%", "%%") for each in ([*ssh, *inner], target))
        return [*options, f"-oProxyCommand={before} -W '[%h]:%p' {after}"], first_hop
    if found := _PROXY_THAT_IS_SSH.match(proxy := config.get("proxycommand", "")):
        options.append(f"-oProxyCommand={found[0]} {shlex.join(options)}{proxy[found.end() :]}")
    return options, config


def _with_tokens_filled(text: str, config: dict[str, str]) -> str:
    keys = {"h": "hostname", "n": "host", "p": "port", "r": "user"}
    tokens = {f"%{letter}": config[key] for letter, key in keys.items() if key in config} | {"%%": "%"}
    return re.sub("%.", lambda found: tokens.get(found[0], found[0]), text)


def _arguments_for(jump: str) -> list[str]:
    if not (found := _JUMP.fullmatch(jump.removeprefix("ssh://"))):
        raise NoRoute(f"its ProxyJump, {printable(jump)}, is not like USER@HOST:PORT")
    user = ["-l", found["user"]] if found["user"] else []
    port = ["-p", found["port"]] if found["port"] else []
    return [*user, *port, "--", found["address"] or found["name"]]


def _config_of(command: Sequence[str]) -> dict[str, str]:
    """By each option's name in lower case. One that is given several times has a line for each value."""
    try:
        done = subprocess.run(
            [command[0], "-G", "-T", "-oRemoteCommand=none", *command[1:], "true"],  # nothing is run
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_CONFIG_WITHIN,
            start_new_session=True,
        )
    except OSError as error:
        raise NoRoute(f"cannot start ssh: {error.strerror}; install the OpenSSH client") from None
    except subprocess.TimeoutExpired:
        raise NoRoute(f"ssh did not read its config within {_CONFIG_WITHIN:g} seconds") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()
        raise NoRoute(printable(" ".join(said[-2:])) or "ssh failed, and gave no reason")
    config: dict[str, str] = {}
    for line in os.fsdecode(done.stdout).splitlines():
        key, _, value = line.partition(" ")
        config[key] = f"{config[key]}\n{value}" if key in config else value
    return config


def _address_of(config: dict[str, str]) -> str:
    """One server may have many names. Hosts behind one proxy count as one server."""
    name = config.get("hostname", "")
    if "proxycommand" in config:
        return config["proxycommand"]
    try:
        return min(str(each[4][0]) for each in socket.getaddrinfo(name, None))
    except (OSError, UnicodeError):
        return name
