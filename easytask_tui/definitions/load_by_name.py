"""Reloads a part of what is loaded, and leaves the rest as it is.

The loaded documents are made into drafts again, the named ones are replaced by their drafts from the files, and
the mix is checked as a whole. So refreshing `eod/post` takes that one member from the files, and fails if it
depends on a member that only the files have.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import PurePath

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import FileProblem, InvalidDefinitions
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.calendars.folder import read_calendars
from easytask_tui.definitions.catalogue import CalendarData, Catalogue
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.draft_reader import Drafts
from easytask_tui.definitions.checking.templates import Templates
from easytask_tui.definitions.differences import is_same
from easytask_tui.definitions.loader import (
    Loaded,
    LoadedFiles,
    Reading,
    drafts_of,
    load_drafts,
    read_drafts,
)
from easytask_tui.definitions.names import Names, UnknownName
from easytask_tui.definitions.outlines import calendar_names
from easytask_tui.definitions.renames import full_names


class PartialRefresh:
    """Reloads tasks, members and groups by name. It reads the definitions once, however often it is used."""

    def __init__(self, workspace: Workspace, settings: Settings, loaded_files: LoadedFiles = set) -> None:
        self._workspace, self._settings, self._loaded_files = workspace, settings, loaded_files

    @cached_property
    def _files(self) -> "_OnDisk | InvalidDefinitions":
        try:
            return _OnDisk(
                read_drafts(self._workspace, self._settings, None, self._loaded_files, keep_fields=True)
            )
        except InvalidDefinitions as refusal:
            return refusal

    def apply(self, catalogue: Catalogue, targets: Iterable[str]) -> tuple[Loaded, list[str]]:
        """The catalogue with these as the files have them (changed, added or removed), and their full names."""
        files = self._files
        if isinstance(files, InvalidDefinitions):
            return Loaded(None, files.problems, 0, 0), []
        names = files.resolve(targets, catalogue)
        problems: list[FileProblem] = []
        drafts = _loaded_drafts(catalogue, problems)
        calendars_before, all_fresh = calendar_names(drafts), list[Draft]()
        wanted = files.with_other_names(names, catalogue)
        try:
            # A group brings its members.
            fresh = {
                name: files.definitions_of(name, catalogue)
                for name in wanted
                if name.rpartition("/")[0] not in wanted
            }
            by_job = _by_job(drafts)
            for name, found in fresh.items():  # each within its own job, since there may be thousands
                if (job := name.partition("/")[0]) in by_job:
                    by_job[job] = _replaced(by_job[job], name, found, files, problems)
            drafts = list(chain.from_iterable(by_job.values()))
            for name, found in fresh.items():
                all_fresh += found
                if name.partition("/")[0] not in by_job:
                    drafts = _replaced(drafts, name, found, files, problems)
        except InvalidDefinitions as refusal:
            return Loaded(None, refusal.problems, 0, 0), names

        problems += files.faults_of_files_with(all_fresh)
        newly_named = calendar_names(all_fresh) - calendars_before
        calendars = _with_newly_named(
            self._workspace, self._settings, catalogue.calendars, newly_named, problems
        )
        loaded = load_drafts(drafts, self._settings, calendars, problems)
        touched = {draft.source.file for draft in all_fresh}
        relevant = [each for each in loaded.problems if each.severity == "error" or each.file in touched]
        if loaded.catalogue is None and len(wanted) > len(set(names)):
            relevant += files.rename_hints(wanted, catalogue)
        jobs = {name.partition("/")[0] for name in wanted}
        return _reusing(catalogue, replace(loaded, problems=relevant), but=jobs), names


def _replaced(
    drafts: list[Draft], name: str, fresh: list[Draft], files: "_OnDisk", problems: list[FileProblem]
) -> list[Draft]:
    """`drafts`, with `fresh` in place of what has this name."""
    group = None
    if group_name := name.rpartition("/")[0]:
        group = next((draft for draft in drafts if draft.name == group_name and not draft.group), None)
        if group is None or group.role != "group":
            fault = f"{fresh[0].title} is in the group {quoted(group_name)}, which is not loaded"
            raise InvalidDefinitions([fresh[0].problem("name", fault, "Refresh the group instead.")])
    kept = [draft for draft in drafts if not _is_within(draft, name)]
    place = _place_of(name, drafts, kept, files.drafts)
    kept[place:place] = _read_again(fresh, group, files.templates, problems)
    return kept


def refresh_calendars(workspace: Workspace, settings: Settings, catalogue: Catalogue) -> Loaded:
    """The loaded definitions, with the calendars as their files now have them."""
    problems: list[FileProblem] = []
    drafts = _loaded_drafts(catalogue, problems)
    calendars = read_calendars(workspace, settings, problems, calendar_names(drafts))
    return _reusing(catalogue, load_drafts(drafts, settings, calendars, problems))


class _OnDisk:
    """The files' drafts. Their faults are put aside, since most have nothing to do with what is asked."""

    def __init__(self, reading: Reading) -> None:
        self.drafts, self.templates, self._faults = reading.drafts, reading.templates, reading.file_problems
        Directory(self.drafts, (), problems=[])  # puts each member in its group
        self._by_job = _by_job(self.drafts)

    def resolve(self, targets: Iterable[str], catalogue: Catalogue) -> list[str]:
        ids = {_full_name(draft): draft.id for draft in self.drafts if draft.name and not _is_stray(draft)}
        ids |= {job.name: job.id for job in catalogue.jobs.values()}
        ids |= {task.full_name: task.tid for task in catalogue.tasks()}
        try:
            return list(map(Names(ids.items()).resolve, targets))
        except UnknownName as unknown:
            if not self._faults:
                raise
            raise UnknownName(f"{unknown} Some files cannot be read:\n{self._faults[0]}") from None

    def with_other_names(self, names: Iterable[str], catalogue: Catalogue) -> dict[str, None]:
        """These, and the other side of each rename that they are part of. Half of one would lose its history."""
        linked = defaultdict(list)
        for former, draft in self._possible_renames(catalogue):
            linked[former].append(draft.full_name)
            linked[draft.full_name].append(former)
        queue = list(names)
        found = dict.fromkeys(queue)
        for name in queue:
            job = name.partition("/")[0]
            fresh = [each for each in (*linked.get(name, ()), *linked.get(job, ())) if each not in found]
            found |= dict.fromkeys(fresh)
            queue += fresh
        return found

    def rename_hints(self, names: Collection[str], catalogue: Catalogue) -> Iterator[FileProblem]:
        for former, draft in self._possible_renames(catalogue):
            if former in names:
                fault = f"{draft.title} is loaded as {quoted(former)}"
                yield draft.problem(
                    "name", fault, "To load the rename with all that names it: easytask reload"
                )

    def _possible_renames(self, catalogue: Catalogue) -> Iterator[tuple[str, Draft]]:
        """Each loaded name that a draft of another name claims, or has the id of."""
        loaded = full_names(catalogue)
        by_id: dict[tuple[str, str, str | None], str] = {}  # by group and kind
        for job in catalogue.jobs.values():
            if job.id:
                by_id["", job.kind, job.id] = job.name
            members = job.tasks.values() if job.kind == "group" else ()
            by_id |= {(f"{job.name}/", "task", task.tid): task.full_name for task in members if task.tid}
        for draft in self.drafts:
            prefix = f"{draft.group.name}/" if draft.group else ""
            claimed = (prefix + name for name in draft.values.get("renamed_from", ()))
            for former in (*claimed, by_id.get((prefix, draft.role, draft.id))):
                if draft.name and former in loaded and former != draft.full_name and not _is_stray(draft):
                    yield former, draft

    def definitions_of(self, name: str, catalogue: Catalogue) -> list[Draft]:
        job = catalogue.jobs.get(job_name := name.partition("/")[0])
        found = [draft for draft in self._by_job.get(job_name, ()) if _is_within(draft, name)]
        loaded = {job.name, *(task.full_name for task in job.tasks.values())} if job else set()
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

    def faults_of_files_with(self, drafts: Iterable[Draft]) -> list[FileProblem]:
        paths = {PurePath(draft.source.file) for draft in drafts}
        places = paths.union(*(path.parents for path in paths))
        return [fault for fault in self._faults if PurePath(fault.file) in places]


def _by_job(drafts: Iterable[Draft]) -> dict[str, list[Draft]]:
    by_job: dict[str, list[Draft]] = {}
    for draft in drafts:
        by_job.setdefault(_full_name(draft).partition("/")[0], []).append(draft)
    return by_job


def _loaded_drafts(catalogue: Catalogue, problems: list[FileProblem]) -> list[Draft]:
    documents = ((job.source, job.document) for job in catalogue.jobs.values())
    return drafts_of(documents, {task.full_name: task.source for task in catalogue.tasks()}, problems)


def _read_again(
    drafts: Sequence[Draft], into: Draft | None, templates: Templates, problems: list[FileProblem]
) -> list[Draft]:
    """The same drafts anew, this time with their faults reported. A group brings those nested in it."""
    again, wanted = Drafts(problems, templates), set(drafts)
    for draft in drafts:
        if draft.is_nested and draft.group in wanted:
            continue
        joins = into if draft.group else None
        again.add(draft.fields, draft.source, draft.role, joins)
        if joins:
            again.all[-1].values.pop("task_group", None)  # it may be a gid that is not loaded yet
    problems += again.shape_problems
    return again.all


def _with_newly_named(
    workspace: Workspace,
    settings: Settings,
    loaded: CalendarData,
    names: Collection[str],
    problems: list[FileProblem],
) -> CalendarData:
    if not names:
        return loaded
    kept = {name: calendar for name, calendar in loaded.items() if name.lower() not in names}
    return kept | read_calendars(workspace, settings, problems, names, only=names)


def _place_of(name: str, loaded: Sequence[Draft], kept: Collection[Draft], on_disk: Sequence[Draft]) -> int:
    """Where it was, or if it is new, before the first loaded peer that follows it in the files."""
    places = {_full_name(draft): index for index, draft in enumerate(loaded)}
    if name in places:
        return places[name]
    group_name = name.rpartition("/")[0]
    peers = [each for each in map(_full_name, on_disk) if each.rpartition("/")[0] == group_name]
    return next((places[peer] for peer in peers[peers.index(name) :] if peer in places), len(kept))


def _reusing(old: Catalogue, loaded: Loaded, but: Collection[str] = ()) -> Loaded:
    if loaded.catalogue is None:
        return loaded
    jobs = {
        name: old.jobs[name] if name not in but and is_same(old.jobs[name], job) else job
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
