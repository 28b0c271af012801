"""Each field in a line, and the forms it takes beside text: for editors, `--help`, and text that has no type."""

import re
from enum import Flag, auto
from typing import NamedTuple

from easytask_tui.definitions.expression import RULES


class Form(Flag):
    TEXT = 0
    BOOLEAN = auto()
    NUMBER = auto()
    LIST = auto()
    OBJECT = auto()


class Entry(NamedTuple):
    meaning: str
    form: Form = Form.TEXT
    examples: tuple[str, ...] = ()


def _duration(meaning: str) -> Entry:
    return Entry(f"{meaning} Seconds, or 90s, 15m, 2h, 7d.", Form.NUMBER)


GLOSSARY = {
    "name": Entry("Letters, digits, _, - and dots."),
    "gid": Entry("A unique id, which can stand for the name.", Form.NUMBER),
    "tid": Entry("A unique id, which can stand for the name.", Form.NUMBER),
    "id": Entry("The same as tid or gid.", Form.NUMBER),
    "description": Entry("Free text."),
    "active": Entry("Whether it is enabled.", Form.BOOLEAN),
    "cmd": Entry("The command, run by bash -c."),
    "task_group": Entry("The name or gid of its group.", Form.NUMBER),
    "dependency": Entry("What must hold before it starts.", examples=("(S:fetch) and not (F:audit)",)),
    "depends_on": Entry("The members that it follows, in place of a dependency.", Form.LIST),
    "run_if": Entry("How the members in depends_on must have ended.", examples=RULES),
    "flow": Entry("The order of its members.", Form.LIST, ("a >> [b, c] >> d",)),
    "success_when": Entry("An expression over its members that decides whether a run succeeded."),
    "wait_for": Entry(
        "Makes a sensor, of another group's task or of a file.", Form.OBJECT, ("(S:eod/export)",)
    ),
    "teardown_of": Entry("The setup after which it runs, however the work between them ended."),
    "timezone": Entry("An IANA time zone.", examples=("UTC", "Europe/London", "America/New_York")),
    "trigger_times": Entry("Fires at each of these times.", Form.LIST, ("09:00, 14:30",)),
    "run_frequency": Entry(
        "Fires from a start to an end, every so many minutes.", examples=("09:00-17:00-30",)
    ),
    "cron": Entry("Fires as cron would.", examples=("30 2 * * mon-fri", "@daily")),
    "every": _duration("Fires at this step."),
    "day_of_week": Entry("The days it runs on: seven digits, Monday first.", examples=("1111100", "1111111")),
    "run_day_of_week": Entry("Runs from Monday to Friday.", Form.BOOLEAN),
    "ordinal_day": Entry("The one day a month that it runs on.", examples=("last friday of every month",)),
    "calendar": Entry("Holidays and blackouts on which it does not run.", Form.LIST, ("US_HOLIDAYS", "NYSE")),
    "day_starts": Entry("When the working day turns over.", examples=("12:00",)),
    "catchup": Entry("Which missed triggers still run.", Form.BOOLEAN, ("none", "latest", "all")),
    "on_overlap": Entry("What a trigger does if the last run is at work.", examples=("skip", "queue")),
    "must_finish_by": Entry("A run that has not succeeded by this time is late.", examples=("06:00",)),
    "not_before": Entry("Holds a member until this time, that day or next morning.", examples=("02:00",)),
    "lookback": _duration("How far back to look for an upstream group's run."),
    "max_parallel": Entry("How many members run at once.", Form.NUMBER),
    "run_on_host": Entry("Where it runs."),
    "run_as_user": Entry("As whom it runs."),
    "cwd": Entry("Its folder. Default: the workspace."),
    "profile": Entry("A shell file to source first: a path, or a name under profiles/."),
    "env": Entry("Environment variables.", Form.OBJECT),
    "stdout": Entry("A file that its output is appended to."),
    "stderr": Entry("A file that its errors are appended to."),
    "max_run_time": _duration("An attempt that runs longer fails."),
    "retry_attempts": Entry("Further attempts after a failure.", Form.NUMBER),
    "retry_delay": _duration("The wait before each further attempt."),
    "ignore_failure": Entry("A failure still shows, but counts as a success.", Form.BOOLEAN),
    "task_accept_expiry_time": _duration("How long a runner has to accept it."),
    "success_exit_codes": Entry("Exit codes that mean success, as well as 0.", Form.NUMBER | Form.LIST),
    "skip_exit_code": Entry("An exit code that means SKIPPED.", Form.NUMBER),
    "pool": Entry("One of the pools in the settings."),
    "section": Entry("A label that it shares with related members."),
    "alert": Entry("Who is told of a failure: a notifier, or false.", Form.BOOLEAN | Form.LIST | Form.OBJECT),
    "team": Entry("A label to filter by."),
    "instance": Entry("A label to filter by."),
    "task_owner": Entry("Whoever looks after it."),
    "defaults": Entry("Task fields for the members that do not give them.", Form.OBJECT),
    "tasks": Entry("Its members.", Form.LIST),
    "stable_for": _duration("How long the file must lie unchanged."),
}

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]{0,8}[1-9])?")


def typed(field: str | None, text: str) -> str | bool | float:
    """What bare text means in this field. `no` is false where a boolean belongs, and elsewhere is a word."""
    if field in GLOSSARY:
        form = GLOSSARY[field].form
        if Form.BOOLEAN in form and text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        if Form.NUMBER in form and (number := _NUMBER.fullmatch(text)):
            return float(text) if number[1] else int(text)
    return text
