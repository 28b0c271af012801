"""What `on_file` or `on_output` watches, where and as whom: as a single task runs, or as a group's `defaults` say."""

from collections.abc import Iterator, Mapping
from typing import Any

from easytask_tui.config.placeholders import PREVIOUS_TRIGGER, is_value, is_variable, name_facts, placeholders
from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.definitions.catalogue import CommandWait, FileWait, Task
from easytask_tui.definitions.checking.draft import Draft

WATCHING_KEYS = ("on_file", "on_output")
_KEYS = ("tid", "run_on_host", "run_as_user", "profile", "cwd", "task_accept_expiry_time")


def watcher_of(job: Draft) -> Task | None:
    if (wait := job.values.get("on_file") or job.values.get("on_output")) is None:
        return None
    given, name = _given(job), job.name or ""
    fields, env = {key: given[key] for key in _KEYS if key in given}, given.get("env", {})
    if isinstance(wait, CommandWait):
        env = {
            each: text
            for each, text in env.items()
            if not _what_only_a_run_has(_with_its_variables([text], env))
        }
        fields["secrets"] = given.get("secrets", {})
    else:
        if wait.pattern.startswith(("/", "~")):
            fields.pop("cwd", None)
        env = _variables_in([wait.pattern, fields.get("cwd", "")], env)
    return Task(name=name, full_name=name, source=job.source, cmd="", wait_for=wait, env=env, **fields)


def _variables_in(texts: list[str], env: Mapping[str, str]) -> dict[str, str]:
    """Those of `env` that these use, however indirectly."""
    used, texts = {}, list(texts)
    for text in texts:
        for each in (placeholder.partition(":")[2] for placeholder in placeholders(text)):
            if each in env and each not in used:
                used[each] = env[each]
                texts.append(env[each])
    return used


def _with_its_variables(texts: list[str], env: Mapping[str, str]) -> list[str]:
    return [*texts, *_variables_in(texts, env).values()]


def _what_only_a_run_has(texts: list[str]) -> str | None:
    of_a_run = (PREVIOUS_TRIGGER, "E:EASYTASK_LINE", "E:EASYTASK_FILE", "E:EASYTASK_ITEM")
    return next(
        (each for text in texts for each in placeholders(text) if is_value(each) or each in of_a_run), None
    )


def watcher_problems(job: Draft) -> Iterator[FileProblem]:
    if (watcher := watcher_of(job)) is None:
        return
    match watcher.wait_for:
        case FileWait(pattern):
            yield from _path_problems(job, [pattern, watcher.cwd or "", *watcher.env.values()])
        case CommandWait(cmd):
            texts = _with_its_variables(
                [cmd, watcher.cwd or "", watcher.profile or ""], _given(job).get("env", {})
            )
            if each := _what_only_a_run_has(texts):
                fault = (
                    f'{job.title} has an "on_output" whose command needs ${{{each}}}, which only a run has'
                )
                yield job.problem(
                    "on_output", fault, "Let it print all that there is. Only new lines open runs."
                )
    for draft in filter(None, (job, job.defaults, *job.members)):
        for key in (key for key, value in draft.written.items() if f"${{{PREVIOUS_TRIGGER}}}" in str(value)):
            if key not in ("defaults", "description", "on_output"):
                fault = (
                    f'{draft.title} has ${{{PREVIOUS_TRIGGER}}} in "{key}", but {job.title} has no schedule'
                )
                yield draft.problem(
                    key, fault, "Publish how far it got, and read that as ${V:task.key previous}."
                )


def _path_problems(job: Draft, texts: list[str]) -> Iterator[FileProblem]:
    for each in (each for text in texts for each in placeholders(text)):
        if not (is_variable(each) or each in name_facts("", None)):
            fault = f'{job.title} has an "on_file" whose path needs ${{{each}}}, which only a run has'
            yield job.problem("on_file", fault, "Use a wildcard in its place, such as *.")
            return


def _given(job: Draft) -> Mapping[str, Any]:
    if job.role == "task":
        return job.values
    return job.defaults.values if job.defaults else {}
