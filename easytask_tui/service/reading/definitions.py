"""Definitions as records, masked: those that are loaded or, with no scheduler, those that a start would use."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from easytask_tui.config.sensitive import shown_definition
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.catalogue import Catalogue, Job, Task
from easytask_tui.definitions.expression import show
from easytask_tui.engine.explain.phrases import some
from easytask_tui.service.loading import catalogue_in_the_files, read_files
from easytask_tui.service.presence import probe
from easytask_tui.service.reading.read import Local
from easytask_tui.store.archive import loaded_catalogue, loaded_settings


class FoundDefinitions(NamedTuple):
    records: list[dict[str, Any]]
    files_have_errors: bool  # so these are the definitions that were last loaded


def tasks(local: Local, from_files: bool, of_group: str | None, *, with_conditions: bool) -> FoundDefinitions:
    """`with_conditions` shows `depends_on` and `flow` as a `dependency`."""
    catalogue, has_errors = _catalogue(local, from_files)
    records = []
    for job in [_find(catalogue, of_group)[0]] if of_group else catalogue.jobs.values():
        for name, record in _task_records(job, catalogue).items():
            if with_conditions and (condition := job.tasks[name].condition):
                record.setdefault("dependency", show(condition))
            records.append(record)
    return FoundDefinitions(records, has_errors)


def groups(local: Local, from_files: bool, team: str | None) -> FoundDefinitions:
    catalogue, has_errors = _catalogue(local, from_files)
    jobs = (job for job in catalogue.jobs.values() if job.kind == "group" and team in (None, job.team))
    return FoundDefinitions([_group_record(job, catalogue) for job in jobs], has_errors)


def task(local: Local, from_files: bool, target: str) -> FoundDefinitions:
    catalogue, has_errors = _catalogue(local, from_files)
    job, named = _find(catalogue, target)
    if named is None:
        raise WorkspaceError(f"{job.name} is a group; use `easytask groups get {job.name}`")
    return FoundDefinitions([_task_records(job, catalogue)[named.name]], has_errors)


def group(local: Local, from_files: bool, target: str) -> FoundDefinitions:
    catalogue, has_errors = _catalogue(local, from_files)
    job, named = _find(catalogue, target)
    if named:
        raise WorkspaceError(f"{named.full_name} is a task; use `easytask tasks get {named.full_name}`")
    return FoundDefinitions([_group_record(job, catalogue)], has_errors)


def documents(local: Local, from_files: bool, targets: Sequence[str]) -> FoundDefinitions:
    """In a form that loads again, which a masked one would do with wrong values."""
    catalogue, has_errors = _catalogue(local, from_files)
    jobs = dict.fromkeys([_find(catalogue, each)[0] for each in targets] or catalogue.jobs.values())

    def is_masked(job: Job) -> bool:
        return bool(shown_definition(job.document, catalogue.not_secret) != job.document)

    if local.client and (private := [job.name for job in jobs if is_masked(job)]):
        raise WorkspaceError(
            f"{some(private)}: some values are masked, and the server does not send those.\n"
            "  Export it on the server, or name only other jobs. `tasks get` and `groups get` show it masked."
        )
    return FoundDefinitions([job.document for job in jobs], has_errors)


def needing_a_hand(local: Local) -> dict[str, str]:
    """What the files say is still to be done, by full name."""
    found = {}
    for job in catalogue_in_the_files(local.workspace)[0].jobs.values():
        members = {f"{job.name}/{each['name']}": each for each in job.document.get("tasks", ())}
        for name, document in {job.name: job.document, **members}.items():
            if words := document.get("needs_hand"):
                found[name] = str(words)
    return found


def only_in_the_files(local: Local, targets: Sequence[str]) -> list[str]:
    """Those that are not loaded, and would be by a reload."""
    from easytask_tui.definitions.editing.edits import Editor

    loaded = local.names()
    if not (unknown := [target for target in targets if not loaded.knows(target)]):
        return []
    return list(filter(Editor(local.workspace).index.names.knows, unknown))


def _catalogue(local: Local, from_files: bool) -> tuple[Catalogue, bool]:
    """Also says whether it had to do without the files, for their errors."""
    workspace = local.workspace
    wants_the_files = from_files or not (local.client or probe(workspace).is_alive)
    if wants_the_files:
        loaded, _ = read_files(workspace)
        if loaded.catalogue:
            return loaded.catalogue, False
        if from_files or not workspace.has_a_store:
            raise InvalidDefinitions(loaded.problems)
    return replace(loaded_catalogue(local), not_secret=loaded_settings(local).not_secret), wants_the_files


def _find(catalogue: Catalogue, target: str) -> tuple[Job, Task | None]:
    name = catalogue.names().resolve(target)
    job = catalogue.jobs[name.partition("/")[0]]
    return job, next((task for task in job.tasks.values() if task.full_name == name), None)


def _task_records(job: Job, catalogue: Catalogue) -> dict[str, dict[str, Any]]:
    document = shown_definition(job.document, catalogue.not_secret)
    members = {each["name"]: each for each in document.get("tasks", [document])}
    in_group = {"task_group": job.name} if job.kind == "group" else {"schedule": _schedule(job)}
    return {
        task.name: {
            **document.get("defaults", {}),
            **members.get(task.name, {}),
            **shown_definition(_variables_of(task), catalogue.not_secret),
            **in_group,
            "name": task.full_name,
            "kind": "task",
            "active": task.active,
            "team": task.team,
            **task.source._asdict(),
        }
        for task in job.tasks.values()
    }


def _variables_of(task: Task) -> dict[str, Any]:
    """With those of its group's defaults."""
    maps = {"with" if task.call else "env": task.env, "secrets": task.secrets}
    return {key: dict(found) for key, found in maps.items() if found}


def _group_record(job: Job, catalogue: Catalogue) -> dict[str, Any]:
    known = {"kind": "group", "active": job.active, "schedule": _schedule(job), "members": len(job.tasks)}
    return {**shown_definition(job.document, catalogue.not_secret), **known, **job.source._asdict()}


def _schedule(job: Job) -> str | None:
    if on_file := job.document.get("on_file"):
        return f"on file {on_file['file'] if isinstance(on_file, dict) else on_file}"
    if job.listing_command:
        return f"on output of {job.listing_command.cmd}"
    if "after" in job.document:
        return f"after {job.document['after']}"
    return job.schedule.describe() if job.schedule else None
