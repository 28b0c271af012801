"""Writing the assignment for a launch.

This runs in the scheduler, whichever host runs the command. What depends on that host is in `host_order.py`.
"""

import json
from collections.abc import Iterable, Iterator, Mapping

from easytask_tui.config.placeholders import Variable, fill, filled_so_far, name_facts, placeholders
from easytask_tui.config.settings import Settings, holds_a_settings_secret
from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.engine.model.attempts import Launch, UpstreamValues
from easytask_tui.runners.lines import printing_to_the_file
from easytask_tui.runners.order import (
    FROM_VARIABLE,
    HIDDEN,
    HIDDEN_PREFIX,
    LARGEST_VARIABLE,
    SPELLED,
    SPELLED_AS,
    Assignment,
    Rejection,
    Template,
    WatchOrder,
)
from easytask_tui.runners.quoting import script_for


def assignment_for(launch: Launch, settings: Settings) -> Assignment:
    task = launch.task
    if fault := task.why_unreadable:
        raise Rejection(fault)

    facts = name_facts(task.name, task.tid)
    command = _template(printing_to_the_file(task.cmd) if launch.lists_lines else task.cmd, facts)
    wait = task.wait_for if isinstance(task.wait_for, FileWait) else None
    secrets = dict(task.secrets)
    _refuse_large_values(launch)
    values = {name: _with_secrets_named(value, secrets) for name, value in launch.values.items()}
    env = {name: _template(value, facts | values) for name, value in task.env.items()}
    file = {"EASYTASK_FILE": launch.file} if launch.file else {}
    if launch.unmasked_file:  # only `env` can ask for a secret
        file, env["EASYTASK_FILE"] = {}, _with_secrets_named(launch.unmasked_file, secrets).split(HIDDEN)
    for source in secrets.values():
        if source.startswith(FROM_VARIABLE) and holds_a_settings_secret(source.partition(":")[2], settings):
            raise Rejection(
                f"{source} is the URL of the store, the broker or a notifier, which no command is given"
            )
    return Assignment(
        name=task.full_name,
        accept_within=task.task_accept_expiry_time,
        pass_env=list(settings.pass_env),
        shared_env={name: _template(value, {}) for name, value in settings.env.items()},
        script=script_for(command),
        script_variables=command[1::2],
        user=task.run_as_user,
        profile=task.profile and filled_so_far(task.profile, facts),
        profile_text=None,
        env=env,
        secrets=secrets,
        secret_profiles={},
        facts={
            **launch.variables,
            "EASYTASK_TASK": task.full_name,
            "EASYTASK_TASK_NAME": task.name,
            "EASYTASK_GROUP": task.full_name.rpartition("/")[0],
            "EASYTASK_RUN_DATE": launch.run_date.isoformat().replace("-", ""),
            "EASYTASK_RUN_ID": str(launch.run_id),
            "EASYTASK_ATTEMPT": str(launch.number),
            **file,
        },
        not_secret=list(settings.not_secret),
        upstream_values="{}" if wait else _upstream_values(launch),
        success_exit_codes=sorted(task.success_exit_codes),
        cwd=_template(task.cwd, facts) if task.cwd else None,
        stdout=_template(task.stdout, facts) if task.stdout else None,
        stderr=_template(task.stderr, facts) if task.stderr else None,
        max_run_time=task.max_run_time,
        kill_grace=settings.kill_grace,
        watch=_watch(wait, facts) if wait else None,
        lists_lines=launch.lists_lines,
    )


def _upstream_values(launch: Launch) -> str:
    """JSON. A collected array is JSON already, and may be too large to read and write again."""

    def as_object(entries: Iterable[tuple[str, str]]) -> str:
        return "{" + ", ".join(f"{_as_json(key)}: {value}" for key, value in entries) + "}"

    def values_of(member: UpstreamValues) -> Iterator[tuple[str, str]]:
        for key, value in member.values.items():
            # The `file` that it waited for is no array, even among collected values.
            is_an_array = member.is_collected and value.startswith("[")
            yield key, value if is_an_array else _as_json(value)

    return as_object((each.member, as_object(values_of(each))) for each in launch.upstream)


def _as_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _refuse_large_values(launch: Launch) -> None:
    """Here, so that they are not sent to a host that could only say "Argument list too long"."""
    if not launch.values:
        return
    for name, text in launch.task.env.items():
        sizes = {
            each: len(launch.values[each].encode()) for each in placeholders(text) if each in launch.values
        }
        if sum(sizes.values()) + len(name) + 1 >= LARGEST_VARIABLE:
            largest = max(sizes, key=sizes.__getitem__)
            raise Rejection(
                f"${{{largest}}} has {sizes[largest]:,} bytes, and {name} in env can hold only 128 KB; "
                "take it out of env, and read it from the JSON file $EASYTASK_VALUES"
            )


def _watch(wait: FileWait, facts: Mapping[str, str]) -> WatchOrder:
    return WatchOrder(
        pattern=_template(wait.pattern, facts),
        stable_for=wait.stable_for,
        min_size=wait.min_size,
        differs_from=wait.differs_from,
        is_path=wait.is_path,
    )


def _with_secrets_named(value: str, secrets: dict[str, str]) -> str:
    """Adds each source that stands in a published value to the secrets, and puts its name in its place."""
    pieces = value.split(HIDDEN)
    for place in range(1, len(pieces), 2):
        name, source = f"{HIDDEN_PREFIX}{len(secrets)}", pieces[place]
        if source.startswith(SPELLED):
            spelling, _, source = source.removeprefix(SPELLED).partition(":")
            name += SPELLED_AS + spelling
        secrets[name], pieces[place] = source, name
    return HIDDEN.join(pieces)


def _template(text: str, facts: Mapping[str, str]) -> Template:
    if "\0" in text:
        raise Rejection("its definition holds a NUL character, which no command can be given; remove it")
    if "${" not in text:
        return [text]
    template = [""]
    for piece in fill(text, facts):
        if isinstance(piece, Variable):
            template += [piece.name, ""]
        else:
            first, *others = piece.split(HIDDEN)
            template[-1] += first
            template += others
    return template
