"""Loads the files again, and checks only those that a change can affect. The result is that of a whole load.

Each file has an outline, which lists the names that it defines and those that it uses. If `a.json` changes, it is
checked with the files that use its names, and with all that those need. The other jobs are kept as they are.
Any error, or a change of settings, calendars or templates, leads to a whole load.
"""

from collections.abc import Collection
from contextlib import suppress

from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.validation.limits import MAX_DEFINITIONS
from easytask_tui.config.validation.problems import FileProblem, InvalidDefinitions, errors_among
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.calendars.folder import read_calendars
from easytask_tui.definitions.catalogue import Catalogue, FileOutline
from easytask_tui.definitions.loader import (
    Loaded,
    LoadedFiles,
    Reading,
    load_drafts,
    read_drafts,
    read_workspace,
)
from easytask_tui.definitions.outlines import affected, calendar_names, digest
from easytask_tui.definitions.reading.files import Files, is_blank


def read_again(
    workspace: Workspace, settings: Settings, earlier: Catalogue, loaded_files: LoadedFiles
) -> tuple[Loaded, Settings]:
    """It may leave out warnings. Any error is found again by a whole load, which has every name to suggest."""
    with suppress(InvalidDefinitions):
        if read_settings(workspace) == settings and (
            catalogue := _with_changes(workspace, settings, earlier, loaded_files)
        ):
            groups = sum(job.kind == "group" for job in catalogue.jobs.values())
            tasks = sum(len(job.tasks) for job in catalogue.jobs.values())
            return Loaded(catalogue, [], groups, tasks), settings
    return read_workspace(workspace, loaded_files=loaded_files)


def _with_changes(
    workspace: Workspace, settings: Settings, earlier: Catalogue, loaded_files: LoadedFiles
) -> Catalogue | None:
    problems: list[FileProblem] = []
    files, before = Files(workspace, problems), earlier.outlines
    found = list(files.definitions(settings.definitions))
    paths = {files.name_of(path): path for path in found}
    changed = {name for name, path in paths.items() if _has_changed(before.get(name), files.read(path))}
    # Changed files are read twice, so with many a whole load is quicker.
    if len(paths) != len(found) or len(changed) > len(paths) // 2:
        return None

    def read(names: Collection[str]) -> Reading:
        only = (path for name, path in paths.items() if name in names)
        return read_drafts(workspace, settings, None, loaded_files, only=only)

    fresh = read(changed)
    if fresh.file_problems:
        return None
    outlines = {name: fresh.outlines.get(name) or before[name] for name in paths}
    gone = [each for name, each in before.items() if outlines.get(name) is not each]
    if any(each.has_templates for each in (*gone, *fresh.outlines.values())):  # any file may extend them
        return None
    reading = read(affected([*gone, *fresh.outlines.values()], outlines))
    problems += reading.file_problems + reading.field_problems + fresh.field_problems
    named = calendar_names((), settings).union(*(each.calendars for each in outlines.values()))
    calendars = read_calendars(workspace, settings, problems, named)
    was_edited_meanwhile = any(
        each.digest != outlines[name].digest for name, each in reading.outlines.items()
    )
    is_too_large = sum(len(each.jobs) + len(each.members) for each in outlines.values()) > MAX_DEFINITIONS
    if errors_among(problems) or calendars != earlier.calendars or was_edited_meanwhile or is_too_large:
        return None

    checked = load_drafts(reading.drafts, settings, calendars, problems).catalogue
    if checked is None:
        return None
    known = {**earlier.jobs, **checked.jobs}
    jobs = {name: known[name] for each in outlines.values() for name in each.jobs}
    return Catalogue(jobs, calendars, outlines, settings.not_secret)


def _has_changed(before: FileOutline | None, text: str) -> bool:
    """An empty file always counts, since it is an error if definitions have been loaded from it meanwhile."""
    return before is None or before.digest != digest(text) or is_blank(text)
