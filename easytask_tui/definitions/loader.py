"""Loads a set of definitions, all or nothing, and reports every problem at once.

Files are parsed (`reading/`), and each definition becomes a `Draft`, which keeps its valid fields even if others
are bad. The drafts are checked alone and against each other (`checking/`). Only if there is no error are they
built into the jobs of a `Catalogue`, and then checked for what needs whole schedules.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from easytask_tui.config.settings import InvalidSettings, Settings, read_settings, secret_variables
from easytask_tui.config.validation.limits import MAX_DEFINITIONS
from easytask_tui.config.validation.problems import (
    FileProblem,
    InvalidDefinitions,
    error,
    errors_among,
    in_order,
    with_remedy,
)
from easytask_tui.config.workspace import SETTINGS_FILE, Workspace
from easytask_tui.definitions.calendars.folder import read_calendars
from easytask_tui.definitions.calendars.lookup import Calendars
from easytask_tui.definitions.catalogue import CalendarData, Catalogue, Document, FileOutline, Job, Source
from easytask_tui.definitions.checking import field_rules, jobs
from easytask_tui.definitions.checking.days import day_warnings
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.draft_reader import Drafts
from easytask_tui.definitions.checking.former_names import former_name_problems
from easytask_tui.definitions.checking.inheriting import give_defaults
from easytask_tui.definitions.checking.not_before import not_before_warnings
from easytask_tui.definitions.checking.pairing import pairing_problems
from easytask_tui.definitions.checking.parameters import parameter_problems
from easytask_tui.definitions.checking.paths import disk_warnings, pattern_problems
from easytask_tui.definitions.checking.pools import pool_problems
from easytask_tui.definitions.checking.scope import NameScope
from easytask_tui.definitions.checking.templates import Templates
from easytask_tui.definitions.checking.texts import (
    empty_variable_warnings,
    text_problems,
    unexpanded_variable,
)
from easytask_tui.definitions.outlines import calendar_names, outline
from easytask_tui.definitions.reading.files import Files, is_blank, parse
from easytask_tui.definitions.reading.json_reader import TooManyDefinitions
from easytask_tui.schedule.days import Days

_WORD = re.compile(r"[^\s\"':,(){}\[\]]+")
_EMPTIED = "this file is empty, and definitions that are loaded came from it"
_REFILL = "Put its contents back. If it is meant to hold nothing, delete it, or write [] in it."

# Texts to take in place of what these files hold, or of files that are yet to be made.
Unsaved: TypeAlias = Mapping[Path, str]
# Names the files that the loaded definitions came from. It is asked only about an empty file.
LoadedFiles: TypeAlias = Callable[[], Collection[str]]


@dataclass(frozen=True)
class Loaded:
    catalogue: Catalogue | None  # None if any problem is an error
    problems: list[FileProblem]
    groups: int
    tasks: int  # members and single tasks

    @property
    def errors(self) -> list[FileProblem]:
        return errors_among(self.problems)


@dataclass(frozen=True)
class Reading:
    drafts: list[Draft]
    file_problems: list[FileProblem]  # any of these may hide a definition
    field_problems: list[FileProblem]
    unread_words: set[str]
    outlines: dict[str, FileOutline]
    templates: Templates


def read_workspace(
    workspace: Workspace, unsaved: Unsaved | None = None, loaded_files: LoadedFiles = set
) -> tuple[Loaded, Settings]:
    """Settings and definitions together. Bad settings do not hide what is wrong with the definitions."""
    try:
        settings = read_settings(workspace)
    except InvalidDefinitions as refusal:
        rest = refusal.rest if isinstance(refusal, InvalidSettings) else Settings()
        loaded = load_workspace(workspace, rest, unsaved, loaded_files)
        problems = in_order(refusal.problems + loaded.problems)
        return replace(loaded, catalogue=None, problems=problems), Settings()
    return load_workspace(workspace, settings, unsaved, loaded_files), settings


def load_workspace(
    workspace: Workspace, settings: Settings, unsaved: Unsaved | None = None, loaded_files: LoadedFiles = set
) -> Loaded:
    try:
        reading = read_drafts(workspace, settings, unsaved, loaded_files)
    except TooManyDefinitions as refusal:
        return Loaded(None, refusal.problems, 0, 0)
    problems = reading.file_problems + reading.field_problems
    calendars = read_calendars(workspace, settings, problems, calendar_names(reading.drafts, settings))
    loaded = load_drafts(reading.drafts, settings, calendars, problems, reading.unread_words)
    if loaded.catalogue:
        warnings = [*disk_warnings(reading.drafts, workspace.root), *_settings_warnings(settings)]
        loaded = replace(loaded, problems=in_order(loaded.problems + warnings))
    for draft in reading.drafts:
        draft.let_go()
    return replace(
        loaded, catalogue=loaded.catalogue and replace(loaded.catalogue, outlines=reading.outlines)
    )


def _settings_warnings(settings: Settings) -> Iterator[FileProblem]:
    for name, text in settings.env.items():
        if misread := unexpanded_variable(name, text):
            yield FileProblem("warning", SETTINGS_FILE, None, with_remedy(f"it {misread[0]}", misread[1]))


def read_drafts(
    workspace: Workspace,
    settings: Settings,
    unsaved: Unsaved | None = None,
    loaded_files: LoadedFiles = set,
    *,
    only: Iterable[Path] | None = None,
    keep_fields: bool = False,
) -> Reading:
    file_problems: list[FileProblem] = []
    field_problems: list[FileProblem] = []
    unsaved = unsaved or {}
    templates = Templates(lambda: _files_with_templates(workspace, settings, unsaved))
    files = Files(workspace, file_problems)
    drafts = Drafts(field_problems, templates, keep_fields=keep_fields)
    unread_words: set[str] = set()
    outlines: dict[str, FileOutline] = {}
    paths = dict.fromkeys([*files.definitions(settings.definitions), *unsaved]) if only is None else only
    for path in paths:
        name, text = files.name_of(path), ""
        first, templates_before = len(drafts.all), len(drafts.templates)
        try:
            text = files.read(path, unsaved.get(path))
            if is_blank(text) and path not in unsaved:
                if name in loaded_files():
                    raise InvalidDefinitions([error(name, None, _EMPTIED, _REFILL)])
                field_problems.append(
                    FileProblem("warning", name, None, with_remedy("this file is empty", _REFILL))
                )
            drafts.add(parse(name, text, room=MAX_DEFINITIONS - len(drafts.all)), Source(name, 1))
            outlines[name] = outline(text, drafts.all[first:], len(drafts.templates) > templates_before)
        except TooManyDefinitions:
            raise
        except InvalidDefinitions as refusal:
            file_problems += refusal.problems
            unread_words.update(match[0] for match in _WORD.finditer(text))
    field_problems += files.passed_over
    return Reading(
        drafts.all, file_problems + drafts.shape_problems, field_problems, unread_words, outlines, templates
    )


def _files_with_templates(
    workspace: Workspace, settings: Settings, unsaved: Unsaved
) -> Iterator[tuple[Source, Any]]:
    files = Files(workspace, problems=[])
    for path in dict.fromkeys([*files.definitions(settings.definitions), *unsaved]):
        with suppress(InvalidDefinitions):  # it is reported when that file has its turn
            if "templates" in (text := files.read(path, unsaved.get(path))):
                yield Source(name := files.name_of(path), 1), parse(name, text)


def load_documents(
    documents: Iterable[tuple[Source, Document]],
    settings: Settings,
    member_sources: Mapping[str, Source] | None = None,
    *,
    calendars: CalendarData | None = None,
) -> Loaded:
    """`member_sources` says, by full name, where members were written. Any other has its group's place."""
    problems: list[FileProblem] = []
    return load_drafts(
        drafts_of(documents, member_sources or {}, problems), settings, calendars or {}, problems
    )


def job_of(
    source: Source,
    document: Document,
    settings: Settings,
    member_sources: Mapping[str, Source] | None = None,
    *,
    calendars: CalendarData | None = None,
) -> Job:
    """One job, checked on its own: what it names outside itself need not exist."""
    problems: list[FileProblem] = []
    drafts = drafts_of([(source, document)], member_sources or {}, problems)
    loaded = load_drafts(drafts, settings, calendars or {}, problems, on_its_own=True)
    if loaded.catalogue is None:
        raise InvalidDefinitions(loaded.problems)
    (job,) = loaded.catalogue.jobs.values()
    return job


def drafts_of(
    documents: Iterable[tuple[Source, Document]],
    member_sources: Mapping[str, Source],
    problems: list[FileProblem],
) -> list[Draft]:
    documents = list(documents)
    drafts = Drafts(problems, Templates(lambda: documents))
    for source, document in documents:
        drafts.add(document, source)
    for draft in drafts.all:
        if draft.group:
            draft.source = member_sources.get(draft.full_name, draft.source)
    problems += drafts.shape_problems
    return drafts.all


def load_drafts(
    drafts: list[Draft],
    settings: Settings,
    calendars: CalendarData,
    problems: list[FileProblem],
    unread_words: Collection[str] = (),
    on_its_own: bool = False,
) -> Loaded:
    try:
        context = jobs.JobContext(
            Days(settings.zone, settings.day_starts),
            settings.pools,
            Calendars(calendars, settings.weekend_days),
            settings.notifiers,
            secret_variables(settings),
            settings.roles,
        )
    except InvalidDefinitions as refusal:
        return Loaded(None, in_order(problems + refusal.problems), *_counts(drafts))
    directory = Directory(drafts, unread_words, problems)
    if settings.defaults:
        defaults = Drafts(problems).of_settings(settings.defaults)
        for job in directory.job_drafts:
            give_defaults(job, defaults)
    scope = NameScope(directory, problems)
    scope.check_within_jobs()
    if not on_its_own:
        scope.check_between_groups()
        problems += parameter_problems(directory.jobs)
        problems += pool_problems(directory.jobs)
        problems += former_name_problems(directory)
        for draft in drafts:
            problems += field_rules.unknown_names(draft, context)
            problems += text_problems(draft)
            problems += pattern_problems(draft)
            problems += empty_variable_warnings(draft)
    for draft in drafts:
        problems += field_rules.problems_of(draft, context)

    catalogue = None
    if not errors_among(problems):
        built = {name: jobs.build(draft, context) for name, draft in directory.jobs.items()}
        catalogue = Catalogue(built, calendars, not_secret=settings.not_secret)
        if not on_its_own:
            problems += pairing_problems(catalogue, directory.jobs)
            problems += day_warnings(catalogue, directory.jobs)
            problems += not_before_warnings(catalogue, directory.jobs)
        # Only now is it certain that no member was lost to another fault.
        problems += [_empty(group) for group in directory.groups.values() if not group.members]
    return Loaded(None if errors_among(problems) else catalogue, in_order(problems), *_counts(drafts))


def _empty(group: Draft) -> FileProblem:
    remedy = 'Give it members. If it is meant to be a task, give it a "cmd".'
    return group.problem("name", f"{group.title} has no tasks", remedy, "warning")


def _counts(drafts: list[Draft]) -> tuple[int, int]:
    groups = sum(draft.role == "group" for draft in drafts)
    return groups, len(drafts) - groups
