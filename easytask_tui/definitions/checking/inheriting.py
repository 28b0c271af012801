"""Gives a draft the fields of a template, or of the settings' `[defaults]`. Its own fields win.

They become part of its document, so a stored job needs neither.
"""

from collections.abc import Collection
from typing import Any

from easytask_tui.definitions.checking.draft import Draft

COMMAND_KEYS = ("pool", "skip_exit_code", "success_exit_codes", "retry_on", "stdout", "stderr")
_WHERE_IT_RUNS = ("cwd", "profile", "run_on_host", "run_as_user", "task_accept_expiry_time")
_RETRIES = ("retry_attempts", "retry_delay", "retry_backoff", "retry_max_delay")
NOT_FOR_A_CALL = ("cmd", "wait_for", "env", "secrets", *_WHERE_IT_RUNS, *_RETRIES, *COMMAND_KEYS)
OF_A_GROUP = ("team", "instance", "priority")  # its members have these too

_ONLY_FOR_MEMBERS = ("run_if", "not_before")
_MERGED = {"env": ("env", "secrets"), "secrets": ("env", "secrets"), "params": ("params",), "with": ("with",)}
# A definition has only one of each of these.
_RIVALS = (
    {"trigger_times", "run_frequency", "cron", "every", "on_file", "on_output", "after"},
    {"dependency", "depends_on"},
    {"dependency", "after"},
    {"day_of_week", "ordinal_day"},
)


def inherit(draft: Draft, base: Draft, but: Collection[str] = ()) -> None:
    own = {*draft.written, *draft.faulty}
    left_out = {*but, *(key for rivals in _RIVALS if own & rivals for key in rivals)}
    if "cmd" in own:
        left_out |= {"call", "with"}
    elif "call" in own:
        left_out |= {*NOT_FOR_A_CALL}
    if (base.values | draft.values).get("repeatable") is False and "retry_attempts" not in own:
        left_out |= {*_RETRIES, "retry_on"}
    draft.faulty |= base.faulty - own - left_out
    own_names = {key: {*draft.values.get(key, ())} for key in _MERGED}
    for key in (key for key in base.values if key not in left_out and key not in draft.faulty):
        if key == "defaults" and base.defaults:
            inherit(defaults_of(draft), base.defaults)
            draft.written[key] = draft.values[key] = defaults_of(draft).written
        elif key in _MERGED:
            taken = {name for each in _MERGED[key] for name in own_names[each]}
            for mine, theirs in ((draft.written, base.written), (draft.values, base.values)):
                mine[key] = _without(theirs[key], taken) | mine.get(key, {})
        elif key not in own:
            draft.written[key], draft.values[key] = base.written[key], base.values[key]
        if key not in own:
            draft.set_place(key, base.place_of(key))


def _without(entries: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if name not in names}


def defaults_of(group: Draft) -> Draft:
    group.defaults = group.defaults or Draft("defaults", group.source, group=group)
    return group.defaults


def give_defaults(job: Draft, defaults: Draft) -> None:
    """Gives a job the settings' `[defaults]`. A task gets only what it could have written itself."""
    if job.role == "group":
        inherit(defaults_of(job), defaults, but=[key for key in OF_A_GROUP if job.mentions(key)])
    elif job.is_sensor:
        inherit(job, defaults, but=(*_ONLY_FOR_MEMBERS, "cmd", *COMMAND_KEYS))
    else:
        inherit(job, defaults, but=_ONLY_FOR_MEMBERS)
