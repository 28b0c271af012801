"""Which jobs and members are the same ones under new names.

One is the same if it says `renamed_from`, or else if it keeps its id. Both count only against what is
loaded at that moment: an id that was free for a while may have been given to something else.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from easytask_tui.definitions.catalogue import Catalogue, CommandWait, Document, FileWait, Job, Source, Task
from easytask_tui.definitions.names import numbered
from easytask_tui.definitions.references import renamed_references

REPLACED = ".old"  # after the name of whatever had one of the new names


@dataclass(frozen=True)
class Renames:
    """From old names to new ones. They all apply at once, so two names can be swapped."""

    jobs: Mapping[str, str] = field(default_factory=dict)
    members: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # bare, by the group's old name

    def __bool__(self) -> bool:
        return bool(self.jobs or self.members)

    @property
    def jobs_affected(self) -> list[str]:
        """The old names of those that are renamed, or have a member that is."""
        return list({**self.jobs, **self.members})

    def job(self, name: str) -> str:
        return self.jobs.get(name, name)

    def task(self, job: str, name: str) -> str:
        """For the bare name of a task of this job, or of an item."""
        task, bracket, item = name.partition("[")
        return self.members.get(job, {}).get(task, task) + bracket + item

    def full(self, name: str) -> str:
        """For the name of a job, or the full name of a member or an item."""
        job, slash, rest = name.partition("/")
        return self.job(job) + slash + self.task(job, rest)

    def reversed(self) -> "Renames":
        members = {self.job(job): _reversed(moves) for job, moves in self.members.items()}
        return Renames(_reversed(self.jobs), members)

    def making_room(self, taken: Collection[str], suffix: str) -> "Renames":
        """Whatever has one of the new names already gets the suffix, so that no two end up with one name.

        `taken` has the names of jobs and the full names of members, with their groups' old names.
        """
        members = {job: _with_room(moves, f"{job}/", taken, suffix) for job, moves in self.members.items()}
        return Renames(_with_room(self.jobs, "", taken, suffix), members)

    def of_document(self, document: Document) -> Document:
        """A job's document as it would have been written with the new names."""
        job = str(document["name"])
        is_group = "tasks" in document
        own = {str(each.get(key)) for each in document.get("tasks", [document]) for key in ("name", "tid")}
        within = partial(self._within_group, job) if is_group else partial(self._within_single_task, job)

        def renamed(fields: Document, name: str, *, is_member: bool) -> Document:
            changed = renamed_references(
                fields, is_member=is_member, is_own=own.__contains__, within=within, across=self.full
            )
            return fields | changed | ({} if name == str(fields["name"]) else {"name": name})

        new = renamed(document, self.job(job), is_member=False)
        if is_group:
            new["tasks"] = [
                renamed(member, self.task(job, str(member["name"])), is_member=True)
                for member in document["tasks"]
            ]
        return new

    def of_sources(self, sources: Mapping[str, Source]) -> dict[str, Source]:
        return {self.full(name): source for name, source in sources.items()}

    def _within_group(self, group: str, written: str) -> str:
        return self.full(written) if written.startswith(f"{group}/") else self.task(group, written)

    def _within_single_task(self, task: str, written: str) -> str:
        return self.job(task) if written == task else written


def find_renames(loaded: Mapping[str, Job], files: Mapping[str, Job]) -> Renames:
    jobs, members = _moves(loaded, files), {}
    for before, name in survivors(loaded, files, jobs):
        old, new = loaded[before], files[name]
        are_groups = old.kind == new.kind == "group"
        if are_groups and old.version != new.version and (moves := _moves(old.tasks, new.tasks)):
            members[before] = moves
    return Renames(jobs, members)


def survivors(
    before: Collection[str], after: Collection[str], moves: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """The old and the new name of each that is there both before and after, in the later order."""
    came_from = _reversed(moves)
    for name in after:
        if name in came_from:
            yield came_from[name], name
        elif name in before and name not in moves:
            yield name, name


def commands_of(it: Job | Task) -> tuple[str, ...]:
    """What it runs, or if nothing then what it asks or looks for. It holds no name."""
    if isinstance(it, Job):
        return tuple(sorted(command for task in it.tasks.values() for command in commands_of(task)))
    awaited = repr(it.wait_for) if isinstance(it.wait_for, FileWait | CommandWait) else None
    return tuple(filter(None, [it.cmd or it.question or awaited]))


def full_names(catalogue: Catalogue) -> set[str]:
    return {*catalogue.jobs, *(task.full_name for task in catalogue.tasks())}


def _moves(before: Mapping[str, Job | Task], after: Mapping[str, Job | Task]) -> dict[str, str]:
    moves = {}
    for name, new in after.items():
        if claimed := [former for former in new.renamed_from if former in before]:
            moves[claimed[-1]] = name
    by_id = {key: name for name, old in before.items() if (key := _id_of(old))}
    if not by_id:
        return moves
    stated = set(moves.values())
    for name, new in after.items():
        former = by_id.get(key, name) if (key := _id_of(new)) else name
        is_open = former != name and former not in moves and name not in stated
        if is_open and not _only_the_id_moved(former, name, before, after):
            moves[former] = name
    return moves


def _only_the_id_moved(
    former: str, name: str, before: Mapping[str, Job | Task], after: Mapping[str, Job | Task]
) -> bool:
    """Whether the commands stayed with the names, as when an export numbers its tasks afresh."""
    if commands_of(before[former]) == commands_of(after[name]):
        return False
    return any(
        each in before and each in after and commands_of(before[each]) == commands_of(after[each])
        for each in (former, name)
    )


def _id_of(it: Job | Task) -> tuple[str, str] | None:
    """A group and a task may have the same id."""
    kind, identifier = (it.kind, it.id) if isinstance(it, Job) else ("task", it.tid)
    return None if identifier is None else (kind, identifier)


def _reversed(moves: Mapping[str, str]) -> dict[str, str]:
    return {new: old for old, new in moves.items()}


def _with_room(moves: Mapping[str, str], prefix: str, taken: Collection[str], suffix: str) -> dict[str, str]:
    widened, used = dict(moves), {*moves, *moves.values()}
    for name in moves.values():
        if name not in moves:
            free = (
                each for each in numbered(name + suffix) if each not in used and prefix + each not in taken
            )
            widened[name] = next(free)
            used.add(widened[name])
    return widened
