from collections.abc import Iterator

from easytask_tui.definitions.fields.glossary import GLOSSARY
from easytask_tui.definitions.fields.models import DefaultFields, GroupFields, ScheduleFields, TaskFields
from reference.markdown import bullets, paragraph

# A field that is not named here goes under the first heading.
_TOPICS = {
    "[Names, labels and structure](definitions.md)": "",
    "[Schedules](schedules.md)": "trigger_times run_frequency cron every on_file on_output after timezone day_starts "
    "day_of_week run_day_of_week ordinal_day run_calendar calendar weekend not_before catchup max_runs on_overlap",
    "[Dependencies](dependencies.md)": "dependency depends_on run_if flow lookback lookback_runs wait_for "
    "teardown_of depends_on_past",
    "[Parameters, approvals, items and calls](pipelines.md)": "params approval for_each call with",
    "[The command](commands.md)": "cmd run_on_host run_as_user cwd profile env secrets stdout stderr "
    "task_accept_expiry_time",
    "[Results and retries](concepts.md#the-result-of-a-run)": "success_exit_codes skip_exit_code ignore_failure "
    "success_when retry_attempts retry_delay retry_backoff retry_max_delay retry_on repeatable self_healing alert",
    "[Time limits](definitions.md#time-limits)": "max_run_time warn_after warn_under must_start_by must_finish_by",
    "[The queue](concepts.md#the-queue)": "max_parallel pool priority",
}
_DURATION_HINT = " Seconds, or 90s, 15m, 2h, 7d."


def blocks() -> Iterator[str]:
    yield "# Fields"
    yield paragraph(
        "The fields of a [definition](definitions.md). Each is for groups and tasks, unless it is marked `group`, "
        "`task` or `job` (a group or a single task, but no member). One with * may also be in `defaults`. "
        "Each heading leads to the rules."
    )
    placed = " ".join(_TOPICS.values()).split()
    known = TaskFields.model_fields.keys() | GroupFields.model_fields.keys()
    rest = sorted(known - set(placed), key=list(GLOSSARY).index)
    for heading, names in _TOPICS.items():
        yield f"## {heading}"
        yield bullets(map(_line, names.split() or rest))


def _line(name: str) -> str:
    meaning, _, examples = GLOSSARY[name]
    star = r"\*" if name in DefaultFields.model_fields else ""
    example = f" Example: `{examples[0]}`" if examples else ""
    return f"`{name}`{star}{_scope(name)}: {meaning.replace(_DURATION_HINT, ' A duration.')}{example}"


def _scope(name: str) -> str:
    if name not in TaskFields.model_fields:
        return " (group)"
    if name not in GroupFields.model_fields:
        return " (task)"
    return " (job)" if name in ScheduleFields.model_fields or name == "params" else ""
