"""A section as the target of an event. It stands for its members, and those of the sections inside it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.names import is_within, section_in
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.events import Event, Force, Rerun


def spelt_out(events: Iterable[Event], engine: Engine) -> Iterator[Event]:
    """One that names no section stays as it is, and so is refused as any unknown target is."""
    for event in events:
        group, section = section_in(event.target or "") or ("", "")
        job = engine.jobs.get(engine.names.resolve(group)) if group and engine.names.knows(group) else None
        members = _members(job.definition, section, event) if job else []
        yield from (replace(event, target=each) for each in members) if members else [event]


def _members(job: Job, section: str, event: Event) -> list[str]:
    names = [name for name, task in job.tasks.items() if is_within(task.section, section)]
    if isinstance(event, Force | Rerun):  # the others follow these, in their order
        after = (each for name in names for each in job.dependents.get(name, ()))
        following = job.with_downstream(after)
        names = [name for name in names if name not in following]
    return [job.tasks[name].full_name for name in names]
