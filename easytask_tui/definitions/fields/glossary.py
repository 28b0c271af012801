"""Each field in a line, and the forms it takes beside text: for editors, `--help`, and text that has no type."""

import re
from enum import Flag, auto
from typing import NamedTuple

from easytask_tui.definitions.expression import RULES


class FieldForm(Flag):
    TEXT = 0
    BOOLEAN = auto()
    NUMBER = auto()
    LIST = auto()
    OBJECT = auto()


class FieldHelp(NamedTuple):
    meaning: str
    form: FieldForm = FieldForm.TEXT
    examples: tuple[str, ...] = ()


def _duration(meaning: str) -> FieldHelp:
    return FieldHelp(f"{meaning} Seconds, or 90s, 15m, 2h, 7d.", FieldForm.NUMBER)


GLOSSARY = {
    "name": FieldHelp("Letters, digits, _, - and dots."),
    "renamed_from": FieldHelp(
        "The name that it had. It keeps its history, holds and running work.", FieldForm.LIST
    ),
    "extends": FieldHelp(
        "A template, from any file, that gives the fields which it leaves out.", FieldForm.LIST
    ),
    "gid": FieldHelp("A unique id, which can stand for the name.", FieldForm.NUMBER),
    "tid": FieldHelp("A unique id, which can stand for the name.", FieldForm.NUMBER),
    "id": FieldHelp("The same as tid or gid.", FieldForm.NUMBER),
    "description": FieldHelp("Free text."),
    "active": FieldHelp("Whether it is enabled.", FieldForm.BOOLEAN),
    "needs_hand": FieldHelp("What an import left to do. While it is set, no pattern or filter enables it."),
    "cmd": FieldHelp("The command, run by bash -c."),
    "call": FieldHelp("In place of a command: a job to run, for the same date and time.", FieldForm.NUMBER),
    "with": FieldHelp("The parameters that it gives the job that it calls.", FieldForm.OBJECT),
    "task_group": FieldHelp("The name or gid of its group.", FieldForm.NUMBER),
    "dependency": FieldHelp("What must hold before it starts.", examples=("(S:fetch) and not (F:audit)",)),
    "depends_on": FieldHelp("The members that it follows, in place of a dependency.", FieldForm.LIST),
    "depends_on_past": FieldHelp(
        "It is BLOCKED until its previous due run has succeeded.", FieldForm.BOOLEAN
    ),
    "run_if": FieldHelp("How the members in depends_on must have ended.", examples=RULES),
    "flow": FieldHelp("The order of its members.", FieldForm.LIST, ("a >> [b, c] >> d",)),
    "success_when": FieldHelp("An expression over its members that decides whether a run succeeded."),
    "wait_for": FieldHelp(
        "What it waits for first: another task or group, a file, or a command.",
        FieldForm.OBJECT,
        ("(S:eod/export)",),
    ),
    "teardown_of": FieldHelp("The setup after which it runs, however the work between them ended."),
    "approval": FieldHelp(
        "A question to answer before it starts. As an object, it may say `by` which role, and when it `expires`.",
        FieldForm.OBJECT,
        ("Release the file?",),
    ),
    "for_each": FieldHelp(
        "Runs a member once for each item of a list, or of a published value.",
        FieldForm.LIST,
        ("${V:list.parts}",),
    ),
    "timezone": FieldHelp("An IANA time zone.", examples=("UTC", "Europe/London", "America/New_York")),
    "trigger_times": FieldHelp("Fires at each of these times.", FieldForm.LIST, ("09:00, 14:30",)),
    "run_frequency": FieldHelp(
        "Fires from a start to an end, every so many minutes.", examples=("09:00-17:00-30",)
    ),
    "cron": FieldHelp("Fires as cron would.", FieldForm.LIST, ("30 2 * * mon-fri", "@daily")),
    "every": _duration("Fires at this step."),
    "on_file": FieldHelp("Fires once for each new or rewritten file.", FieldForm.OBJECT, ("in/*.csv",)),
    "on_output": FieldHelp("Fires once for each new line that a command prints.", FieldForm.OBJECT),
    "after": FieldHelp("Fires when a task or a group ends so.", examples=("S:backup", "S:eod/post")),
    "day_of_week": FieldHelp(
        "The days it runs on: seven digits, Monday first.", examples=("1111100", "1111111")
    ),
    "run_day_of_week": FieldHelp("Runs from Monday to Friday.", FieldForm.BOOLEAN),
    "ordinal_day": FieldHelp(
        "The days of a week, month, quarter or year that it runs on.",
        FieldForm.LIST,
        ("last friday of every month", "10th business day of every quarter"),
    ),
    "run_calendar": FieldHelp("Calendars whose dates are the only ones that it runs on.", FieldForm.LIST),
    "calendar": FieldHelp(
        "Holidays and blackouts on which it does not run.", FieldForm.LIST, ("US_HOLIDAYS", "NYSE")
    ),
    "weekend": FieldHelp(
        "The days of the week that are not business days.", FieldForm.LIST, ("fri, sat", "none")
    ),
    "day_starts": FieldHelp("When the working day starts.", examples=("12:00",)),
    "catchup": FieldHelp("Which missed triggers still run.", FieldForm.BOOLEAN, ("none", "latest", "all")),
    "self_healing": FieldHelp("true lets a later success close an earlier failure.", FieldForm.BOOLEAN),
    "max_runs": FieldHelp("How many of its runs may run at once. Default: 1.", FieldForm.NUMBER),
    "on_overlap": FieldHelp(
        "What a trigger does if as many runs are running as may be.", examples=("skip", "queue")
    ),
    "must_start_by": FieldHelp("It is late if it has not started by then.", examples=("02:00", "+15m")),
    "must_finish_by": FieldHelp("It is late if it has not succeeded by then.", examples=("06:00", "+2h")),
    "warn_after": _duration("Running for longer is a problem, and stops nothing."),
    "warn_under": _duration("Succeeding sooner is a problem, and stops nothing."),
    "not_before": FieldHelp("Holds a member until this time, that day or next morning.", examples=("02:00",)),
    "lookback": _duration("How far back to look for an upstream group's run."),
    "lookback_runs": FieldHelp("Which upstream runs of its lookback it needs.", examples=("last", "all")),
    "max_parallel": FieldHelp("How many of its members, or of its items, run at once.", FieldForm.NUMBER),
    "params": FieldHelp("What a run can be given. Its commands get each as a variable.", FieldForm.OBJECT),
    "run_on_host": FieldHelp("Where it runs."),
    "run_as_user": FieldHelp("As whom it runs."),
    "cwd": FieldHelp("Its folder. Default: the workspace."),
    "profile": FieldHelp("A shell file to source first: a path, or a name under profiles/."),
    "env": FieldHelp("Environment variables.", FieldForm.OBJECT),
    "secrets": FieldHelp(
        "Variables that are read when it starts, and masked: each from file:PATH or env:NAME.",
        FieldForm.OBJECT,
    ),
    "stdout": FieldHelp("A file that its output is appended to."),
    "stderr": FieldHelp("A file that its errors are appended to."),
    "max_run_time": _duration("An attempt, or a group's run, that takes longer is stopped and fails."),
    "retry_attempts": FieldHelp("Further attempts after a failure.", FieldForm.NUMBER),
    "retry_delay": _duration("The wait before each further attempt."),
    "retry_backoff": FieldHelp("The factor by which each wait is longer than the last.", FieldForm.NUMBER),
    "retry_max_delay": _duration("The longest wait before a further attempt."),
    "retry_on": FieldHelp("The only exit codes that are retried.", FieldForm.NUMBER | FieldForm.LIST),
    "repeatable": FieldHelp(
        "If false, only `--repeat` starts it twice for the same work.", FieldForm.BOOLEAN
    ),
    "ignore_failure": FieldHelp("A failure still shows, but counts as a success.", FieldForm.BOOLEAN),
    "task_accept_expiry_time": _duration("How long a runner has to accept it."),
    "success_exit_codes": FieldHelp(
        "Exit codes that mean success, as well as 0.", FieldForm.NUMBER | FieldForm.LIST
    ),
    "skip_exit_code": FieldHelp("An exit code that means SKIPPED.", FieldForm.NUMBER),
    "pool": FieldHelp(
        "A pool in the settings, or how much it takes of each. A group holds it for its whole run.",
        FieldForm.LIST | FieldForm.OBJECT,
    ),
    "priority": FieldHelp("Its place in the queue for slots and pools. Higher goes first.", FieldForm.NUMBER),
    "section": FieldHelp("A label that it shares with related members."),
    "alert": FieldHelp(
        "Who is told of a failure: a notifier, or false.",
        FieldForm.BOOLEAN | FieldForm.LIST | FieldForm.OBJECT,
    ),
    "team": FieldHelp("A label to filter by."),
    "instance": FieldHelp("A label to filter by."),
    "task_owner": FieldHelp("Whoever looks after it."),
    "defaults": FieldHelp("Task fields for the members that do not give them.", FieldForm.OBJECT),
    "tasks": FieldHelp("Its members.", FieldForm.LIST),
    "min_size": FieldHelp("The least size that the file must have, in bytes.", FieldForm.NUMBER),
    "stable_for": _duration("How long the file must stay unchanged."),
}

# The fields whose keys are variable names. A member's variables are added to those in `defaults`.
VARIABLE_MAPS = ("env", "secrets", "with")

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]{0,8}[1-9])?")


def typed(field: str | None, text: str) -> str | bool | float:
    """What bare text means in this field. `no` is false where a boolean belongs, and elsewhere is a word."""
    if field in GLOSSARY:
        form = GLOSSARY[field].form
        if FieldForm.BOOLEAN in form and text.lower() in _BOOLEANS:
            return _BOOLEANS[text.lower()]
        if FieldForm.NUMBER in form and (number := _NUMBER.fullmatch(text)):
            return float(text) if number[1] else int(text)
    return text
