"""Reloads a part of what is loaded, and leaves the rest as it is."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import InvalidDefinitions, Problem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.calendars.csv_files import read_calendars
from easytask_tui.definitions.catalogue import CalendarData, Catalogue
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.drafts import Draft, Drafts
from easytask_tui.definitions.differences import is_same
from easytask_tui.definitions.loader import Loaded, Reading, drafts_of, load_drafts, read_drafts
from easytask_tui.definitions.names import Names, UnknownName


def refresh_one(workspace: Workspace, settings: Settings, catalogue: Catalogue, name: str) -> Loaded:
    """The catalogue with one task, member or group as the files now have it: changed, added or removed."""
    try:
        files = _OnDisk(read_drafts(workspace, settings))
        name = files.resolve(name, catalogue)
        fresh = files.definitions_of(name, catalogue)
    except InvalidDefinitions as refusal:
        return Loaded(None, refusal.problems, 0, 0)

    problems = files.faults_of_files_with(fresh)
    job_name = name.partition("/")[0]
    drafts = _loaded_drafts(catalogue, problems)
    group = next((draft for draft in drafts if draft.name == job_name and not draft.group), None)
    if name == job_name:
        group = None
    elif group is None or group.role != "group":
        fault = f"{fresh[0].title} is in the group {quoted(job_name)}, which is not loaded"
        return Loaded(None, [fresh[0].problem("name", fault, "Refresh the group instead.")], 0, 0)

    kept = [draft for draft in drafts if not _is_within(draft, name)]
    place = _place_of(name, drafts, kept, files.drafts)
    kept[place:place] = _read_again(fresh, group, problems)
    calendars = _with_newly_named(
        workspace, catalogue.calendars, _calendar_names(fresh) - _calendar_names(drafts), problems
    )
    loaded = load_drafts(kept, settings, calendars, problems)
    touched = {draft.source.file for draft in fresh}
    relevant = [each for each in loaded.problems if each.severity == "error" or each.file in touched]
    return _reusing(catalogue, replace(loaded, problems=relevant), but=job_name)


def refresh_calendars(workspace: Workspace, settings: Settings, catalogue: Catalogue) -> Loaded:
    """The loaded definitions, with the calendars as their files now have them."""
    problems: list[Problem] = []
    calendars = read_calendars(workspace, problems)
    return _reusing(
        catalogue, load_drafts(_loaded_drafts(catalogue, problems), settings, calendars, problems)
    )


class _OnDisk:
    """The files' drafts. Their faults are put aside, since most have nothing to do with what is asked."""

    def __init__(self, reading: Reading) -> None:
        self.drafts, self._faults = reading.drafts, reading.file_problems
        Directory(self.drafts, (), problems=[])  # puts each member in its group

    def resolve(self, text: str, catalogue: Catalogue) -> str:
        ids = {_full_name(draft): draft.id for draft in self.drafts if draft.name and not _is_stray(draft)}
        ids |= {job.name: job.id for job in catalogue.jobs.values()}
        ids |= {task.full_name: task.tid for task in catalogue.tasks()}
        try:
            return Names(ids.items()).resolve(text)
        except UnknownName as unknown:
            if not self._faults:
                raise
            raise UnknownName(f"{unknown} Some files cannot be read:\n{self._faults[0]}") from None

    def definitions_of(self, name: str, catalogue: Catalogue) -> list[Draft]:
        found = [draft for draft in self.drafts if _is_within(draft, name)]
        loaded = {*catalogue.jobs, *(task.full_name for task in catalogue.tasks())}
        missing = {each for each in loaded if name in (each, each.partition("/")[0])}
        missing -= set(map(_full_name, found))
        if missing and self._faults:
            raise InvalidDefinitions(self._faults)
        bare_names = {each.rpartition("/")[2] for each in missing}
        # What is missing may only have lost its name or its group. Then that fault is reported.
        suspects = [
            draft
            for draft in (self.drafts if missing else ())
            if draft.name is None or (_is_stray(draft) and draft.name in bare_names)
        ]
        return list(dict.fromkeys(found + suspects))

    def faults_of_files_with(self, drafts: Iterable[Draft]) -> list[Problem]:
        paths = {PurePath(draft.source.file) for draft in drafts}
        places = paths.union(*(path.parents for path in paths))
        return [fault for fault in self._faults if PurePath(fault.file) in places]


def _loaded_drafts(catalogue: Catalogue, problems: list[Problem]) -> list[Draft]:
    documents = ((job.source, job.document) for job in catalogue.jobs.values())
    return drafts_of(documents, {task.full_name: task.source for task in catalogue.tasks()}, problems)


def _read_again(drafts: Sequence[Draft], into: Draft | None, problems: list[Problem]) -> list[Draft]:
    """The same drafts anew, this time with their faults heard. A group brings those nested in it."""
    again, wanted = Drafts(problems), set(drafts)
    for draft in drafts:
        if draft.is_nested and draft.group in wanted:
            continue
        joins = into if draft.group else None
        again.add(draft.fields, draft.source, draft.role, joins)
        if joins:
            again.all[-1].values.pop("task_group", None)  # it may be a gid that is not loaded yet
    problems += again.shape_problems
    return again.all


def _calendar_names(drafts: Sequence[Draft]) -> set[str]:
    holders = [*drafts, *(draft.defaults for draft in drafts if draft.defaults)]
    return {name.lower() for holder in holders for name in holder.values.get("calendar", ())}


def _with_newly_named(
    workspace: Workspace, loaded: CalendarData, names: Collection[str], problems: list[Problem]
) -> CalendarData:
    if not names:
        return loaded
    kept = {name: calendar for name, calendar in loaded.items() if name.lower() not in names}
    return kept | read_calendars(workspace, problems, only=names)


def _place_of(name: str, loaded: Sequence[Draft], kept: Collection[Draft], on_disk: Sequence[Draft]) -> int:
    """Where it was, or if it is new, before the first loaded peer that follows it in the files."""
    places = {_full_name(draft): index for index, draft in enumerate(loaded)}
    if name in places:
        return places[name]
    group_name = name.rpartition("/")[0]
    peers = [each for each in map(_full_name, on_disk) if each.rpartition("/")[0] == group_name]
    return next((places[peer] for peer in peers[peers.index(name) :] if peer in places), len(kept))


def _reusing(old: Catalogue, loaded: Loaded, but: str | None = None) -> Loaded:
    if loaded.catalogue is None:
        return loaded
    jobs = {
        name: old.jobs[name] if name != but and is_same(old.jobs[name], job) else job
        for name, job in loaded.catalogue.jobs.items()
    }
    return replace(loaded, catalogue=replace(loaded.catalogue, jobs=jobs))


def _is_stray(draft: Draft) -> bool:
    """Whether it names a group that is not there."""
    return draft.group is None and draft.role == "task" and draft.mentions("task_group")


def _full_name(draft: Draft) -> str:
    return f"?/{draft.name}" if _is_stray(draft) else draft.full_name


def _is_within(draft: Draft, name: str) -> bool:
    return _full_name(draft) == name or (draft.group is not None and draft.group.name == name)
