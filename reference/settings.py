from collections.abc import Iterator
from datetime import time

from easytask_tui.config.settings import SETTING_NAMES, Settings
from easytask_tui.config.settings_help import MEANINGS
from reference.markdown import bullets, paragraph

_EXPLAINED_IN = {
    "alerts.md": "notifiers alert remind_every heartbeat",
    "api.md#on-tcp": "api",
    "calendars.md": "weekend calendars",
    "commands.md": "kill_grace pass_env not_secret env local_hosts",
    "concepts.md#the-queue": "max_parallel pools",
    "definitions.md#templates-and-defaults": "defaults",
    "hosts.md": "hosts broker",
    "schedules.md": "day_starts grace",
    "service.md#what-is-kept": "keep keep_audit",
    "sharing.md": "share_with operators roles",
    "standby.md": "store shared_folders synchronous_replication",
}
_LINKS = {name: link for link, names in _EXPLAINED_IN.items() for name in names.split()}


def blocks() -> Iterator[str]:
    yield "# Settings"
    yield paragraph(
        "Settings are in `easytask.toml`, and all are optional. After a change, run `easytask reload`. "
        "Put tables last, because TOML puts every line after a `[heading]` into that table. "
        "Durations are [as in definitions](definitions.md#values). A list of one item may be written as the item. "
        "A value after `=` is the default."
    )
    yield bullets(map(_line, SETTING_NAMES))


def _line(name: str) -> str:
    default = _in_toml(getattr(Settings(), name))
    shown = f"`{name} = {default}`" if default else f"`{name}`"
    return f"[{shown}]({_LINKS[name]}): {MEANINGS[name]}" if name in _LINKS else f"{shown}: {MEANINGS[name]}"


def _in_toml(default: object) -> str | None:
    match default:
        case bool() | int():
            return str(default).lower()
        case time():
            return f'"{default:%H:%M}"'
        case float():
            units = {"d": 86400, "h": 3600, "m": 60}
            unit = next((unit for unit, seconds in units.items() if default % seconds == 0), "s")
            return f'"{default / units.get(unit, 1):g}{unit}"'
    return None
