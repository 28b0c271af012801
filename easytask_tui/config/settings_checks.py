"""Checks the settings against each other and against this machine."""

import grp
import os
import re
from collections.abc import Collection, Iterator, Mapping
from math import inf
from typing import Any

from easytask_tui.config.host_settings import HostSettings
from easytask_tui.config.placeholders import placeholders
from easytask_tui.config.role_settings import BUILT_IN
from easytask_tui.config.secrets import BROKER_VARIABLE, STORE_SCHEMES, variable_of
from easytask_tui.config.validation import alerts
from easytask_tui.config.validation.fields import FieldFault
from easytask_tui.config.validation.wording import quoted

# "90" may be meant as days, and "3m" as months.
_DAYS_OR_MONTHS = re.compile(r"[\s\d.]+(m\s*)?", re.IGNORECASE)
DEFAULT_KEEP = 90 * 86_400.0
_ALSO_GOOD_NAMES = ("alert", "api", "defaults", "hosts", "operators", "roles", "weekend")  # for a notifier
_SETTINGS_WITH_NUMBERS = {
    "max_parallel",
    "grace",
    "kill_grace",
    "keep",
    "keep_audit",
    "remind_every",
    "heartbeat_every",
}


def extra_faults(
    parsed: Mapping[str, Any], written: Mapping[str, Any], setting_names: Collection[str]
) -> Iterator[FieldFault]:
    """Not part of `Settings`, so that stored settings still load after the machine has changed."""
    if parsed.get("operators") and "share_with" not in written:
        remedy = 'Name the Unix group that they are in, as in share_with = "ops".'
        yield FieldFault("operators", None, '"operators" needs "share_with"', remedy)
    for key in ("keep", "keep_audit"):
        if key in parsed and _DAYS_OR_MONTHS.fullmatch(keep := str(written[key])):
            fault = f'"{key}" is {quoted(keep)}, which would keep only {parsed[key]:g} seconds of history'
            yield FieldFault(key, None, fault, f'Give it in days or hours, as in {key} = "90d".')
        elif key == "keep_audit" and parsed.get(key, inf) < parsed.get("keep", DEFAULT_KEEP):
            remedy = "Events are kept for at least as long as their runs. Raise it, or remove it."
            yield FieldFault(key, None, '"keep_audit" is shorter than "keep"', remedy)
    notifiers = parsed.get("notifiers", {})
    routes = alerts.alert(parsed["alert"]) if "alert" in parsed else ()
    for route in routes:
        if route.notifier not in written.get("notifiers", ()):
            fault = f'"alert" names {quoted(route.notifier)}, which is no notifier'
            yield FieldFault("alert", None, fault, "Add it under [notifiers].")
    for name, secret in notifiers.items():
        names_a_notifier = name == "alert" and secret.get_secret_value() in notifiers
        if names_a_notifier or (name in setting_names and name not in _ALSO_GOOD_NAMES):
            fault = f"{quoted(name)} comes after [notifiers], so it would be a notifier and not the setting"
            yield FieldFault("notifiers", name, fault, "Move it above the first heading.")
    for name in parsed.get("pools", {}).keys() & _SETTINGS_WITH_NUMBERS:
        fault = f"{quoted(name)} comes after [pools], so it would be a pool and not the setting"
        yield FieldFault("pools", name, fault, "Move it above the first heading.")
    for key in ("state_dir", "local_hosts", "definitions"):
        if placeholder := next(placeholders(str(parsed.get(key))), None):
            fault = (
                f"{quoted(key)} has {quoted(f'${{{placeholder}}}')}, and no placeholder is filled in there"
            )
            yield FieldFault(key, None, fault, "Write the value itself.")
    for name in parsed.get("env", {}).keys() & setting_names:
        fault = f"{quoted(name)} comes after [env], so it would be a variable and not the setting"
        yield FieldFault("env", name, fault, "Move it above the first heading.")
    secrets = filter(
        None, [parsed.get("store"), parsed.get("broker"), parsed.get("heartbeat"), *notifiers.values()]
    )
    for name in {BROKER_VARIABLE, *map(variable_of, secrets)}.intersection(parsed.get("pass_env", ())):
        yield FieldFault(
            "pass_env", None, f'"pass_env" would give every job the secret in {name}', "Remove it."
        )
    store = parsed.get("store")
    if store and not variable_of(store) and not store.get_secret_value().startswith(STORE_SCHEMES):
        remedy = "Write postgresql://USER:PASSWORD@HOST/DATABASE or $VARIABLE; or remove it, for SQLite."
        yield FieldFault("store", None, '"store" is not a URL of PostgreSQL', remedy)
    yield from _role_faults(parsed, written)
    yield from _host_faults(parsed.get("hosts", {}), parsed.get("local_hosts", ()))
    if (group := parsed.get("share_with")) and not _is_unix_group(group):
        fault = f'"share_with" is {quoted(group)}, which is not a Unix group on this machine'
        yield FieldFault("share_with", None, fault, "`getent group` lists them.")
    if (folder := parsed.get("state_dir")) and not os.path.isabs(os.path.expanduser(folder)):
        fault = f'"state_dir" is {quoted(folder)}, whose home folder is unknown'
        yield FieldFault("state_dir", None, fault, 'Start it with "/" or "~/".')


def _role_faults(parsed: Mapping[str, Any], written: Mapping[str, Any]) -> Iterator[FieldFault]:
    for name, role in parsed.get("roles", {}).items():
        if name.lower() in BUILT_IN:
            yield FieldFault(
                "roles", name, f"the role {quoted(name)} is built in", "Give this one another name."
            )
        for group in (each for each in role.groups if not _is_unix_group(each)):
            fault = f"the role {quoted(name)} has {quoted(group)}, which is not a Unix group on this machine"
            yield FieldFault("roles", name, fault, "`getent group` lists them.")
    known = [*BUILT_IN, *(written["roles"] if isinstance(written.get("roles"), dict) else ())]
    tokens = parsed["api"].tokens if parsed.get("api") else ()
    for token in tokens:
        if token.role not in known:
            fault = f"the token {quoted(token.name)} has the role {quoted(token.role)}, which is not defined"
            yield FieldFault(
                "api", "role", fault, f"The roles are {', '.join(known)}. Add others as [roles.NAME]."
            )


def _host_faults(hosts: Mapping[str, HostSettings], local_hosts: tuple[str, ...]) -> Iterator[FieldFault]:
    seen = set()
    for name, host in hosts.items():
        if name.casefold() in seen:
            yield FieldFault(
                "hosts", name, f"the host {quoted(name)} is given twice", "Case does not matter. Keep one."
            )
        seen.add(name.casefold())
        if host.ssh and name.casefold() in ("localhost", *map(str.casefold, local_hosts)):
            fault = f'{quoted(name)} means this machine, and also has "ssh"'
            yield FieldFault(
                "hosts", name, fault, 'Give the SSH host a name that is not "localhost" or in local_hosts.'
            )


def _is_unix_group(name: str) -> bool:
    try:
        grp.getgrnam(name)
    except KeyError:
        return False
    return True
