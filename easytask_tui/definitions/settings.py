"""`easytask.toml`."""

import os
import re
import tomllib
from typing import Annotated, Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal
from pydantic import BeforeValidator

from easytask_tui.definitions import unsupported, values
from easytask_tui.definitions.fields import (
    Duration,
    Fields,
    Flag,
    Label,
    PositiveCount,
    PositiveDuration,
    Text,
    VariableName,
    ZoneName,
    validate,
)
from easytask_tui.definitions.files import Files
from easytask_tui.definitions.limits import MAX_NESTING
from easytask_tui.definitions.names import nearest, printable, quoted
from easytask_tui.definitions.problems import InvalidDefinitions, Problem, error, in_order
from easytask_tui.definitions.workspace import SETTINGS_FILE, Workspace

_ONE_OR_MORE = BeforeValidator(values.one_or_more)
_KEY_LINE = re.compile(r"""[\s\[]*["']?([^\s"'=.\]]+)["']?\s*[=.\]]""")
_TOML_FORM = 'Write one setting a line, with text in straight quotes, as in grace = "5m".'


class Settings(Fields):
    timezone: ZoneName | None = None  # None is the machine's
    definitions: Annotated[tuple[Text, ...], _ONE_OR_MORE] = ()
    grace: PositiveDuration = 300.0
    kill_grace: Duration = 10.0
    max_parallel: PositiveCount = 64
    pass_env: Annotated[tuple[VariableName, ...], _ONE_OR_MORE] = ()
    local_hosts: Annotated[tuple[Label, ...], _ONE_OR_MORE] = ()
    embed: Flag = True

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone) if self.timezone else _machine_zone()


def read_settings(workspace: Workspace) -> Settings:
    problems: list[Problem] = []
    exists = os.path.lexists(workspace.settings_file)
    text = Files(workspace, problems).read(workspace.settings_file).removeprefix("\ufeff") if exists else ""
    written = {key: value for key, value in _parse(text).items() if not _is_left_blank(key, value)}
    lines = _key_lines(text)

    known = {key: value for key, value in written.items() if key in Settings.model_fields}
    problems += [_unknown(key, lines.get(key)) for key in written if key not in known]
    meanings, faults = validate(Settings, known)
    problems += [error(SETTINGS_FILE, lines.get(bad.key), bad.fault, bad.remedy) for bad in faults]
    if problems:
        raise InvalidDefinitions(in_order(problems))
    if "timezone" not in meanings:
        _machine_zone()  # if there is none, say so now rather than at its first use
    return Settings(**meanings)


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as cause:
        fault = f"this is not valid TOML: {printable(str(cause))}"
        place = re.search(r"at line (\d+)", fault)
        line = int(place[1]) if place else len(text.splitlines())
        raise InvalidDefinitions([error(SETTINGS_FILE, line, fault, _TOML_FORM)]) from None
    except RecursionError:
        fault = f"this is nested deeper than the limit of {MAX_NESTING} levels"
        raise InvalidDefinitions([error(SETTINGS_FILE, None, fault, _TOML_FORM)]) from None


def _is_left_blank(key: str, value: object) -> bool:
    return values.is_blank(value) and (key in Settings.model_fields or key in unsupported.SETTINGS)


def _key_lines(text: str) -> dict[str, int]:
    """tomllib keeps no positions."""
    lines: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        if match := _KEY_LINE.match(line):
            lines.setdefault(match[1], number)
    return lines


def _unknown(key: str, line: int | None) -> Problem:
    guess = None if key in unsupported.SETTINGS else nearest(key, Settings.model_fields)
    known = ", ".join(Settings.model_fields)
    remedy = f"Did you mean {quoted(guess)}?" if guess else f"Remove it. The settings are {known}."
    return error(SETTINGS_FILE, line, f"the setting {quoted(key)} {unsupported.NOT_SUPPORTED}", remedy)


def _machine_zone() -> ZoneInfo:
    try:
        return tzlocal.get_localzone()
    except (ZoneInfoNotFoundError, ValueError, OSError):
        fault = "the machine's time zone cannot be told from $TZ or /etc/localtime"
        remedy = 'Name one in the settings, as in timezone = "Europe/London".'
        raise InvalidDefinitions([error(SETTINGS_FILE, None, fault, remedy)]) from None
