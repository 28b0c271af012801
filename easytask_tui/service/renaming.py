"""Before a catalogue is loaded: carries state over to new names, or refuses what looks like a rename unstated."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import error
from easytask_tui.definitions.catalogue import Catalogue, Job, Task
from easytask_tui.definitions.renames import Renames, commands_of, find_renames, full_names, survivors
from easytask_tui.definitions.stored import stored_job
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.events import Refused
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.schedule.days import Instant
from easytask_tui.store import columns, renaming
from easytask_tui.store.archive import Archive
from easytask_tui.store.database import StoreError
from easytask_tui.store.writer import Writer

_MOST_REFUSALS_SHOWN = 10
_IF_ANOTHER = "If it is another one, remove the old in one reload and add the new in the next."


class UnstatedRename(Refused):
    def __init__(self, faults: list[str]) -> None:
        super().__init__("\n".join(["nothing was loaded, because of these errors:", *faults]))
        self.faults = faults


def follow_renames(
    engine: Engine,
    catalogue: Catalogue,
    now: Instant,
    writer: Writer,
    archive: Archive,
    commit: Callable[[], None],
) -> Engine:
    """The engine to load this catalogue into: the same one, or after a rename a new one, as at a restart.

    `commit` must store the engine's changes or raise. After `Refused`, nothing has changed.
    """
    if not (renames := checked_renames(engine, catalogue)):
        return engine
    if engine.changes:
        commit()
    in_old_groups = Renames(renames.reversed().jobs)
    try:
        renaming.rename(writer, renames, {*catalogue.jobs, *map(in_old_groups.full, full_names(catalogue))})
    except StoreError as fault:
        raise Refused(f"nothing was loaded, because the scheduler {fault}") from None
    return archive.engine(engine.policy, now, is_a_copy=False)


def with_loaded_names(engine: Engine, catalogue: Catalogue, settings: Settings) -> Catalogue:
    """For a dry run, which cannot change the store. Loading this does the same, under the old names."""
    if not (renames := checked_renames(engine, catalogue)):
        return catalogue
    back = renames.reversed().making_room({*engine.jobs, *full_names(catalogue)}, ".new")
    jobs = {}
    for job in catalogue.jobs.values():
        document, sources = back.of_document(job.document), back.of_sources(columns.of_sources(job))
        is_same = document == job.document
        jobs[back.job(job.name)] = (
            job if is_same else stored_job(document, sources, settings, catalogue.calendars)
        )
    return replace(catalogue, jobs=jobs)


def checked_renames(engine: Engine, catalogue: Catalogue) -> Renames:
    loaded = {name: job.definition for name, job in engine.jobs.items() if not job.removed}
    renames = find_renames(loaded, catalogue.jobs)
    if faults := list(_unstated(engine, loaded, catalogue.jobs, renames)):
        raise UnstatedRename(faults[:_MOST_REFUSALS_SHOWN])
    return renames


def _unstated(
    engine: Engine, loaded: Mapping[str, Job], files: Mapping[str, Job], renames: Renames
) -> Iterator[str]:
    """What goes while something is set on it, and comes back under another name. The new one would run regardless."""
    gone, new = _gone_and_new(loaded, files, renames)
    if not gone:
        return
    by_commands: dict[tuple[str, ...], Job | Task] = {}
    for each in new:
        by_commands.setdefault(commands_of(each), each)
    by_commands.pop((), None)
    for old in gone:
        if (alike := by_commands.get(commands_of(old))) and (state := _what_would_be_lost(engine, old)):
            fault = f"{_full_name(alike)} has the commands of {_full_name(old)}, which is {state} and would be removed"
            yield str(error(*alike.source, fault, _remedy(old, alike, renames)))


def _gone_and_new(
    loaded: Mapping[str, Job], files: Mapping[str, Job], renames: Renames
) -> tuple[list[Job | Task], list[Job | Task]]:
    """Jobs, and members of the groups that stay. The members of a new group come last."""
    pairs = dict(survivors(loaded, files, renames.jobs))
    kept = set(pairs.values())
    new_jobs = [job for name, job in files.items() if name not in kept]
    gone: list[Job | Task] = [job for name, job in loaded.items() if name not in pairs]
    new: list[Job | Task] = [*new_jobs]
    for before, name in pairs.items():
        was, now = loaded[before], files[name]
        if was.version != now.version and was.kind == now.kind == "group":
            members = dict(survivors(was.tasks, now.tasks, renames.members.get(before, {})))
            gone += (was.tasks[each] for each in sorted(was.tasks.keys() - members))
            new += (now.tasks[each] for each in sorted(now.tasks.keys() - members.values()))
    return gone, [*new, *(task for job in new_jobs for task in job.tasks.values())]


def _what_would_be_lost(engine: Engine, old: Job | Task) -> str | None:
    job = engine.jobs[_full_name(old).partition("/")[0]]
    names = (
        [old.name, *(task.full_name for task in old.tasks.values())]
        if isinstance(old, Job)
        else [old.full_name]
    )
    flags, today = [job.flags_of(name) for name in names], job.definition.days.date_of(engine.now)
    states = {
        "running": _is_under_way(job, old),
        "held": any(holds.target_of(each.scope) in names for each in engine.holds_set),
        "disabled": any(each.disabled for each in flags),
        "frozen": any(day >= today for each in flags for day in each.frozen),
        "bypassed": any(each.bypasses for each in flags),
    }
    return " and ".join(state for state, is_so in states.items() if is_so) or None


def _is_under_way(job: JobState, old: Job | Task) -> bool:
    runs = [*job.open_runs(), *job.alone.values()]
    if isinstance(old, Job):
        return any(run.members.busy for run in runs)
    return any(run.tasks[old.name].is_busy for run in runs if old.name in run.tasks)


def _remedy(old: Job | Task, new: Job | Task, renames: Renames) -> str:
    old_group, new_group = (_full_name(each).rpartition("/")[0] for each in (old, new))
    if renames.job(old_group) != new_group:
        return "That cannot move from one job to another. Remove the old in one reload, and add the new in the next."
    return f'If it is the same one, give it "renamed_from": "{old.name}". {_IF_ANOTHER}'


def _full_name(it: Job | Task) -> str:
    return it.name if isinstance(it, Job) else it.full_name
