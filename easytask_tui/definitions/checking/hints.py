"""What an unknown key may have been meant for. A hint never changes the meaning."""

import re
from collections.abc import Collection
from typing import NamedTuple


class Hint(NamedTuple):
    field: str | None  # None if nothing here means the same
    advice: str = ""


def _same(field: str | None, others: str, advice: str = "") -> dict[str, Hint]:
    return dict.fromkeys(others.split(), Hint(field, advice))


_MINUTES = 'A bare number is seconds here, so write minutes as "30m".'
# What Airflow, AutoSys and Databricks call things, and other words whose spelling is no guide.
_OTHER_NAMES = {
    **_same("name", "task_id dag_id task_key insert_job job_name task_name"),
    **_same("cmd", "command script bash_command"),
    **_same("description", "desc doc doc_md"),
    **_same("active", "enabled"),
    **_same("task_group", "group group_name box_name"),
    **_same("task_owner", "owner", 'For the account that it runs as, use "run_as_user".'),
    **_same("dependency", "condition dependencies"),
    **_same("depends_on", "depends needs upstream"),
    **_same("run_if", "trigger_rule"),
    **_same("success_when", "box_success"),
    **_same("defaults", "default_args"),
    **_same("extends", "template inherits"),
    **_same("cron", "schedule schedule_interval"),
    **_same("cron", "start_mins", 'Write minutes of every hour as "0,30 * * * *".'),
    **_same("every", "interval"),
    **_same("trigger_times", "start_times"),
    **_same("timezone", "tz timezone_id"),
    **_same("day_of_week", "days_of_week", 'It is seven digits, Monday first, as in "1111100".'),
    **_same("calendar", "exclude_calendar holidays"),
    **_same("retry_attempts", "retries max_retries n_retrys"),
    **_same("retry_backoff", "retry_exponential_backoff backoff", "It is a factor, such as 2."),
    **_same("retry_max_delay", "max_retry_delay"),
    **_same("max_run_time", "timeout execution_timeout dagrun_timeout timeout_seconds"),
    **_same("max_run_time", "term_run_time", _MINUTES),
    **_same("warn_after", "max_run_alarm", _MINUTES),
    **_same("warn_under", "min_run_alarm min_run_time", _MINUTES),
    **_same("must_start_by", "must_start_times"),
    **_same("must_finish_by", "must_complete_times must_complete_by deadline"),
    **_same("must_finish_by", "sla", 'It is a time of day, or one after the trigger, as in "+2h".'),
    **_same("success_exit_codes", "success_codes"),
    **_same("success_exit_codes", "max_exit_success", "List every code, not only the highest."),
    **_same("skip_exit_code", "skip_on_exit_code"),
    **_same("max_parallel", "max_active_tasks concurrency"),
    **_same("pool", "pool_slots job_load resources", 'It takes amounts, as in {"db": 2}.'),
    **_same("priority", "priority_weight"),
    **_same("run_on_host", "host machine queue"),
    **_same("run_as_user", "user"),
    **_same("cwd", "workdir working_dir working_directory"),
    **_same("env", "environment envvars env_vars"),
    **_same("stdout", "std_out_file"),
    **_same("stderr", "std_err_file"),
    **_same(
        "alert",
        "alarm_if_fail send_notification email email_on_failure on_failure_callback email_notifications",
    ),
    **_same("wait_for", "watch_file external_task_id external_dag_id"),
    **_same("call", "trigger_dag_id run_job_task"),
    **_same("with", "conf job_parameters"),
    **_same("params", "parameters"),
    **_same("for_each", "expand for_each_task"),
    **_same("approval", "auto_hold"),
    **_same("max_runs", "max_active_runs max_concurrent_runs"),
    **_same(
        None, "start_date end_date", "A schedule counts from when it is loaded. For the past, use backfill."
    ),
    **_same(None, "templates", 'They go beside lists of definitions: {"templates": [...], "groups": [...]}.'),
    **_same(None, "date_conditions", "A trigger applies whenever it is given."),
    **_same(None, "job_type", 'What has "tasks" is a group, and what has a "cmd" is a task.'),
    **_same(None, "run_window", "Give only the triggers that fall in the window."),
    **_same(None, "fail_codes", "Every exit code but 0 is a failure, unless it is listed as a success."),
    **_same(None, "std_in_file stdin", "Redirect it in the command, with <."),
    **_same(None, "wait_for_downstream box_failure box_terminator job_terminator", "It is not supported."),
}


def hint_for(key: str, fields: Collection[str]) -> Hint | None:
    """Only a typo of one letter is corrected. With more, the key may be a word of another meaning."""
    hints = {name: hint for name, hint in _OTHER_NAMES.items() if hint.field is None or hint.field in fields}
    hints = {_letters(name): hint for name, hint in (hints | {each: Hint(each) for each in fields}).items()}
    if (letters := _letters(key)) in hints:
        return hints[letters]
    near = {hint for name, hint in hints.items() if _is_a_typo(letters, name)}
    return near.pop() if len(near) == 1 else None


def _letters(key: str) -> str:
    return re.sub(r"[-_\s]", "", key.casefold())


def _is_a_typo(written: str, name: str) -> bool:
    """One letter added, left out, swapped with the next or, in a word that is not short, mistyped."""
    at = next(
        (at for at, (a, b) in enumerate(zip(written, name, strict=False)) if a != b),
        min(len(written), len(name)),
    )
    rest, meant = written[at:], name[at:]
    if rest[:2] == meant[1::-1] and rest[2:] == meant[2:]:
        return True
    is_added_or_left_out = rest[1:] == meant or rest == meant[1:]
    is_mistyped = rest[1:] == meant[1:]
    return (is_added_or_left_out and len(name) > 2) or (is_mistyped and len(name) > 4)
