"""`easytask.toml`."""

import json
import os
import re
import shlex
import stat
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import time
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError

from easytask_tui.config import calendar_settings, machine_zone
from easytask_tui.config.api_settings import Api
from easytask_tui.config.host_settings import HostSettings
from easytask_tui.config.role_settings import RoleSettings
from easytask_tui.config.secrets import BROKER_VARIABLE, MASK, Secret, variable_of
from easytask_tui.config.settings_checks import DEFAULT_KEEP, extra_faults
from easytask_tui.config.validation import alerts, values
from easytask_tui.config.validation.fields import (
    Duration,
    Fields,
    Flag,
    Label,
    Name,
    PositiveCount,
    PositiveDuration,
    Text,
    TimeOfDay,
    VariableName,
    ZoneName,
    validate,
)
from easytask_tui.config.validation.limits import MAX_NESTING
from easytask_tui.config.validation.problems import (
    BadValue,
    FileProblem,
    InvalidDefinitions,
    error,
    in_order,
    not_toml,
)
from easytask_tui.config.validation.text_files import TextFiles
from easytask_tui.config.validation.wording import did_you_mean, printable, quoted
from easytask_tui.config.workspace import SETTINGS_FILE, Workspace
from easytask_tui.schedule.days import Weekdays
from easytask_tui.schedule.run_days import mask_of

_ONE_OR_MORE = BeforeValidator(values.one_or_more)
_KEY_LINE = re.compile(r"""[\s\[]*["']?([^\s"'=.\]]+)["']?\s*[=.\]]([\w-]*)""")
_TOML_FORM = 'Write one setting a line, with text in straight quotes, as in grace = "5m".'


def _checked_alert(value: object) -> object:
    if value is not None:
        alerts.alert(value)
    return value


def _weekend_mask(value: object) -> str:
    return mask_of(calendar_settings.weekend(value))


class Table(dict[str, Any]):
    """As it was written, for the definitions to check."""

    lines: Mapping[str, int] = {}


def _table(value: Any) -> Table:
    if not isinstance(value, dict):
        raise BadValue(f"is {values.shown(value)}", "Give task fields under the heading [defaults].")
    if isinstance(value, Table):
        return value
    return Table(json.loads(json.dumps(value, default=str)))  # TOML's dates and times become text


class Settings(Fields):
    timezone: ZoneName | None = None  # None is the machine's zone
    day_starts: TimeOfDay = time(0)
    weekend: Annotated[str, BeforeValidator(_weekend_mask)] | None = None  # text, so that it can be stored
    calendars: dict[Label, calendar_settings.CalendarSettings] = Field(default_factory=dict)
    definitions: Annotated[tuple[Text, ...], _ONE_OR_MORE] = ()
    grace: PositiveDuration = 300.0
    kill_grace: Duration = 10.0
    keep: PositiveDuration = DEFAULT_KEEP
    keep_audit: PositiveDuration | None = None  # None is as `keep`
    max_parallel: PositiveCount = 64
    pools: dict[Label, PositiveCount] = Field(default_factory=dict)
    pass_env: Annotated[tuple[VariableName, ...], _ONE_OR_MORE] = ()
    not_secret: Annotated[tuple[VariableName, ...], _ONE_OR_MORE] = ()
    env: dict[VariableName, Annotated[str, BeforeValidator(values.shared_value)]] = Field(
        default_factory=dict
    )
    defaults: Annotated[Any, AfterValidator(_table)] = Field(default_factory=Table)
    local_hosts: Annotated[tuple[Label, ...], _ONE_OR_MORE] = ()
    hosts: dict[Label, HostSettings] = Field(default_factory=dict)
    embed: Flag = True
    share_with: Label | None = None
    operators: Annotated[tuple[Label, ...], _ONE_OR_MORE] = ()
    roles: dict[Name, RoleSettings] = Field(default_factory=dict)
    state_dir: Annotated[str, BeforeValidator(values.absolute_path)] | None = None
    store: Secret | None = None  # None is SQLite, in the state folder
    shared_folders: Flag = False
    synchronous_replication: Flag = False
    api: Api | None = None
    broker: Secret | None = None
    notifiers: dict[Label, Secret] = Field(default_factory=dict)
    alert: Annotated[Any, AfterValidator(_checked_alert)] = None  # as written, so that it can be stored
    remind_every: PositiveDuration = 3600.0
    heartbeat: Secret | None = None
    heartbeat_every: PositiveDuration = 60.0
    zone_found: str | None = None  # not a setting: the machine's zone, if there is no `timezone`

    @property
    def ssh_hosts(self) -> dict[str, HostSettings]:
        return {name.casefold(): host for name, host in self.hosts.items() if host.ssh}

    @property
    def weekend_days(self) -> Weekdays | None:
        return None if self.weekend is None else calendar_settings.weekend(self.weekend)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone) if self.timezone else machine_zone.zone_of(self.zone_found)


SETTING_NAMES = [name for name in Settings.model_fields if name != "zone_found"]


class InvalidSettings(InvalidDefinitions):
    def __init__(self, problems: list[FileProblem], rest: Settings) -> None:
        super().__init__(in_order(problems))
        self.rest = rest  # the valid settings, to check the definitions against


def read_settings(workspace: Workspace) -> Settings:
    problems = list(_root_problems(workspace))
    text = ""
    if os.path.lexists(workspace.settings_file):
        text = TextFiles(workspace, problems).read(workspace.settings_file).removeprefix("\ufeff")
    written = {key: value for key, value in _parse(text).items() if not _is_left_blank(key, value)}

    known = {key: value for key, value in written.items() if key in SETTING_NAMES}
    problems += [_unknown(key, _line_of(text, key)) for key in written if key not in known]
    parsed, faults = validate(Settings, known)
    faults = [*faults, *extra_faults(parsed, known, SETTING_NAMES)]
    for bad in faults:
        problems.append(
            error(SETTINGS_FILE, _line_of(text, bad.key, bad.inner_key), bad.fault, _in_toml(bad.remedy))
        )
    if defaults := parsed.get("defaults"):
        defaults.lines = {key: _line_of(text, "defaults", key) for key in defaults}
    if problems:
        valid = parsed.keys() - {bad.key for bad in faults}
        raise InvalidSettings(problems, Settings(**{key: parsed[key] for key in valid}))
    if "timezone" not in parsed:
        return Settings(**parsed, zone_found=machine_zone.read())
    return Settings(**parsed)


def settings_from_store(stored: Mapping[str, Any] | None) -> Settings:
    """It never fails. A setting that can no longer be read has its default, until the file is loaded."""
    with suppress(ValidationError):
        return Settings.model_validate(stored or {})
    readable, _ = validate(Settings, stored or {})
    return Settings(**readable)


def broker_of(settings: Settings) -> SecretStr | None:
    return SecretStr(BROKER_VARIABLE) if os.environ.get(BROKER_VARIABLE) else settings.broker


def secret_variables(settings: Settings) -> set[str]:
    """The variables that hold the URL of the store, the broker, the heartbeat or a notifier."""
    return {BROKER_VARIABLE, *filter(None, map(variable_of, _urls(settings)))}


def holds_a_settings_secret(variable: str, settings: Settings) -> bool:
    """Whether the settings name this variable, or it has the same value as one of their secrets."""
    names = secret_variables(settings)
    urls = [
        *(each.get_secret_value() for each in _urls(settings)),
        *(os.environ.get(each, "") for each in names),
    ]
    return variable in names or os.environ.get(variable, "").strip() in {url.strip() for url in urls} - {""}


def _urls(settings: Settings) -> list[SecretStr]:
    return list(
        filter(None, [settings.store, settings.broker, settings.heartbeat, *settings.notifiers.values()])
    )


def with_secrets(stored: Settings, workspace: Workspace) -> Settings:
    """Secrets are not stored, so they are read from the settings file again."""
    with suppress(OSError, ValueError, AttributeError):
        written = tomllib.loads(workspace.settings_file.read_text("utf-8-sig"))
        found = {
            key: written[key]
            for key in ("store", "broker", "heartbeat")
            if getattr(stored, key) and written.get(key)
        }
        notifiers = {name: written.get("notifiers", {}).get(name, MASK) for name in stored.notifiers}
        return stored.model_validate({**stored.model_dump(), **found, "notifiers": notifiers})
    return stored


def _root_problems(workspace: Workspace) -> Iterator[FileProblem]:
    mode = workspace.root.stat().st_mode if os.path.isdir(workspace.root) else 0
    if mode & stat.S_IWOTH and not mode & stat.S_ISVTX:
        fault = "the workspace is world-writable, so any user could replace its definitions"
        yield error(".", None, fault, f"Run: chmod o-w {printable(shlex.quote(str(workspace.root)))}")


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as cause:
        raise InvalidDefinitions([not_toml(SETTINGS_FILE, text, cause, _TOML_FORM)]) from None
    except RecursionError:
        fault = f"this is nested deeper than the limit of {MAX_NESTING} levels"
        raise InvalidDefinitions([error(SETTINGS_FILE, None, fault, _TOML_FORM)]) from None


def _in_toml(remedy: str) -> str:
    """Checks that are shared with definitions give their examples in JSON."""
    return re.sub(r'"(\w+)": ', r"\1 = ", remedy)


def _is_left_blank(key: str, value: object) -> bool:
    return values.is_blank(value) and key in Settings.model_fields


def _line_of(text: str, key: str, inner_key: str | None = None) -> int | None:
    """tomllib keeps no positions."""
    outer = None
    for number, line in enumerate(text.split("\n"), start=1):
        if match := _KEY_LINE.match(line):
            if outer is None and match[1] == key:
                outer = number
            if outer and (inner_key is None or inner_key in match.groups()):
                return number
    return outer


def _unknown(key: str, line: int | None) -> FileProblem:
    known = ", ".join(SETTING_NAMES)
    remedy = did_you_mean(key, SETTING_NAMES) or f"Remove it. The settings are {known}."
    return error(SETTINGS_FILE, line, f"the setting {quoted(key)} is not supported by this version", remedy)
