"""The definitions in the files at one moment. What is being typed is checked against them."""

from collections.abc import Mapping
from functools import cached_property

from easytask_tui.config.settings import read_settings
from easytask_tui.config.validation.problems import errors_among, in_order
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.calendars.folder import read_calendars
from easytask_tui.definitions.catalogue import CalendarData
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.scope import NameScope
from easytask_tui.definitions.loader import read_drafts


class FilesSnapshot:
    def __init__(self, workspace: Workspace) -> None:
        """Raises `InvalidDefinitions` only if the settings, or the number of definitions, forbid reading."""
        self._workspace, self.settings = workspace, read_settings(workspace)
        reading = read_drafts(workspace, self.settings)
        self.templates = reading.templates
        problems = reading.file_problems + reading.field_problems
        self.directory = Directory(reading.drafts, reading.unread_words, problems)
        # Faults of scope are not kept: the new dependency may be meant to fix them.
        self.scope = NameScope(self.directory, problems=[])
        self.errors = errors_among(in_order(problems))

    @cached_property
    def calendars(self) -> CalendarData:
        return read_calendars(self._workspace, self.settings, [])

    def find(self, full_name: str) -> Draft | None:
        job_name, _, member = full_name.partition("/")
        job = self.directory.jobs.get(job_name)
        return self.directory.members.get(job, {}).get(member) if job and member else job

    def peers(self, draft: Draft) -> Mapping[str, Draft]:
        """The members of its group, or for a group, the groups."""
        return self.directory.members[draft.group] if draft.group else self.directory.groups
