"""What `on_file` watches, where and as whom: as a single task runs, or as a group's `defaults` say."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from easytask_tui.config.placeholders import Variable, fill, placeholders, run_facts, with_dates
from easytask_tui.config.validation.problems import Problem
from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.checking.drafts import Draft
from easytask_tui.schedule.business_days import BusinessDays

_KEYS = ("tid", "run_on_host", "run_as_user", "profile", "cwd", "task_accept_expiry_time")
_ANY_TIME = datetime(2000, 1, 1, tzinfo=UTC)


def watcher_of(job: Draft) -> Task | None:
    if "on_file" not in job.values:
        return None
    given, name, wait = _given(job), job.name or "", job.values["on_file"]
    fields = {key: given[key] for key in _KEYS if key in given}
    if wait.pattern.startswith(("/", "~")):
        fields.pop("cwd", None)
    # Only the variables that the path uses. Others may need a run, as `${E:EASYTASK_FILE}` does.
    env, texts = {}, [wait.pattern, fields.get("cwd", "")]
    for text in texts:
        for each in (placeholder.partition(":")[2] for placeholder in placeholders(text)):
            if each in given.get("env", {}) and each not in env:
                env[each] = given["env"][each]
                texts.append(env[each])
    return Task(name=name, full_name=name, source=job.source, cmd="", wait_for=wait, env=env, **fields)


def on_file_problems(job: Draft) -> Iterator[Problem]:
    if (watcher := watcher_of(job)) is None:
        return
    facts = run_facts("", None, _ANY_TIME.date(), _ANY_TIME)
    for text in (job.values["on_file"].pattern, watcher.cwd or "", *watcher.env.values()):
        variables = {
            f"E:{each.name}"
            for each in fill(with_dates(text, _ANY_TIME.date(), BusinessDays()), facts)
            if isinstance(each, Variable)
        }
        for each in (each for each in placeholders(text) if each not in variables and each[0] != "T"):
            fault = f'{job.title} has an "on_file" whose path needs ${{{each}}}, which only a run has'
            yield job.problem("on_file", fault, "Use a wildcard in its place, such as *.")
            return


def _given(job: Draft) -> Mapping[str, Any]:
    if job.role == "task":
        return job.values
    return job.defaults.values if job.defaults else {}
