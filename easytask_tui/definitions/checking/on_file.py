"""What `on_file` watches, where and as whom: as a single task runs, or as a group's `defaults` say."""

from collections.abc import Iterator, Mapping
from typing import Any

from easytask_tui.config.placeholders import PREVIOUS_TRIGGER, is_variable, name_facts, placeholders
from easytask_tui.config.validation.problems import Problem
from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.checking.draft import Draft

_KEYS = ("tid", "run_on_host", "run_as_user", "profile", "cwd", "task_accept_expiry_time")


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
    texts = (job.values["on_file"].pattern, watcher.cwd or "", *watcher.env.values())
    for each in (each for text in texts for each in placeholders(text)):
        if not (is_variable(each) or each in name_facts("", None)):
            fault = f'{job.title} has an "on_file" whose path needs ${{{each}}}, which only a run has'
            yield job.problem("on_file", fault, "Use a wildcard in its place, such as *.")
            break
    for draft in filter(None, (job, job.defaults, *job.members)):
        for key in (key for key, value in draft.written.items() if f"${{{PREVIOUS_TRIGGER}}}" in str(value)):
            if key not in ("defaults", "description"):
                fault = (
                    f'{draft.title} has ${{{PREVIOUS_TRIGGER}}} in "{key}", but {job.title} has no schedule'
                )
                yield draft.problem(
                    key, fault, "Publish how far it got, and read that as ${V:task.key previous}."
                )


def _given(job: Draft) -> Mapping[str, Any]:
    if job.role == "task":
        return job.values
    return job.defaults.values if job.defaults else {}
