"""Loads the files again, and checks only those that a change can affect. The result is that of a whole load."""

from contextlib import suppress
from pathlib import Path

from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.validation.limits import MAX_DEFINITIONS
from easytask_tui.config.validation.problems import InvalidDefinitions, Problem, errors_among
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.calendars.folder import read_calendars
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.loader import Loaded, load_drafts, read_drafts, read_workspace
from easytask_tui.definitions.outlines import affected, digest
from easytask_tui.definitions.reading.files import Files


def read_again(workspace: Workspace, settings: Settings, loaded: Catalogue) -> tuple[Loaded, Settings]:
    """It may leave out warnings. Any error is found again by a whole load, which has every name to suggest."""
    with suppress(InvalidDefinitions):
        if read_settings(workspace) == settings and (catalogue := _with_changes(workspace, settings, loaded)):
            groups = sum(job.kind == "group" for job in catalogue.jobs.values())
            tasks = sum(len(job.tasks) for job in catalogue.jobs.values())
            return Loaded(catalogue, [], groups, tasks), settings
    return read_workspace(workspace, loaded_files=loaded.files)


def _with_changes(workspace: Workspace, settings: Settings, loaded: Catalogue) -> Catalogue | None:
    problems: list[Problem] = []
    files, before = Files(workspace, problems), loaded.outlines
    paths: dict[str, Path] = {}
    for path in files.definitions(settings.definitions):
        if paths.setdefault(files.name_of(path), path) is not path:
            return None
    changed = [
        name for name in paths if name not in before or before[name].digest != digest(files.read(paths[name]))
    ]
    if len(changed) > len(paths) // 2:  # reading them twice would take longer than a whole load
        return None

    fresh = read_drafts(workspace, settings, None, loaded.files, only=map(paths.__getitem__, changed))
    if fresh.file_problems:
        return None
    outlines = {name: fresh.outlines.get(name) or before[name] for name in paths}
    gone = [each for name, each in before.items() if outlines.get(name) is not each]
    to_check = affected([*gone, *fresh.outlines.values()], outlines)
    reading = read_drafts(
        workspace,
        settings,
        None,
        loaded.files,
        only=(path for name, path in paths.items() if name in to_check),
    )
    problems += reading.file_problems + reading.field_problems + fresh.field_problems
    calendars = read_calendars(
        workspace, problems, {name for each in outlines.values() for name in each.calendars}
    )
    if (
        errors_among(problems)
        or calendars != loaded.calendars
        or any(each.digest != outlines[name].digest for name, each in reading.outlines.items())  # just edited
        or sum(len(each.jobs) + len(each.members) for each in outlines.values()) > MAX_DEFINITIONS
    ):
        return None

    checked = load_drafts(reading.drafts, settings, calendars, problems).catalogue
    if checked is None:
        return None
    known = {**loaded.jobs, **checked.jobs}
    return Catalogue(
        {name: known[name] for each in outlines.values() for name in each.jobs}, calendars, outlines
    )
