"""The actions that write the files, and loading what they wrote."""

import asyncio
import os
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from easytask_tui.config.validation.problems import InvalidDefinitions, errors_among
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.authoring.external_editor import NOT_LOADED, EditingApp, ExternalEditor
from easytask_tui.console.builder.screen import Builder
from easytask_tui.console.form.screen import JobForm
from easytask_tui.console.keys import key_for
from easytask_tui.console.live import POLL
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.operator import Operator
from easytask_tui.console.operating.subject import Subject
from easytask_tui.definitions.catalogue import Kind, Source
from easytask_tui.definitions.composing.dependency import Dependency
from easytask_tui.definitions.composing.proposal import Proposal
from easytask_tui.definitions.composing.snapshot import FilesSnapshot
from easytask_tui.definitions.editing.edits import Editor
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.presence import SchedulerStatus

_KEYS_CAN_WAIT = 2.0  # seconds
_FIX_FIRST = "Nothing can be saved while the files have errors."


class Author:
    """Each action raises WorkspaceError with the reason, if it cannot begin."""

    def __init__(self, app: EditingApp, operator: Operator) -> None:
        self._app, self._live, self._operator = app, app.live, operator
        assert app.live.workspace  # files are edited only where they are
        self._workspace = app.live.workspace
        self._external_editor = ExternalEditor(app, self._offer_refresh)

    async def do_edit(self, subject: Subject) -> None:
        snapshot = await self._snapshot(may_have_errors=True)
        if snapshot and snapshot.errors and not subject.rows:
            await self._external_editor.show_errors(snapshot.errors, NOT_LOADED)
        elif snapshot:
            row = _only_row(subject)
            place = draft.source if (draft := snapshot.find(row.name)) else await self._where_it_was(row)
            self._check_writable(place)
            await self._external_editor.open(place)

    async def offer_to_fix(self) -> bool:
        """Returns False if this console finds no error in the files."""
        loaded, _ = await asyncio.to_thread(read_workspace, self._workspace)
        if errors := errors_among(loaded.problems):
            await self._external_editor.show_errors(errors, NOT_LOADED)
        return bool(errors)

    async def _where_it_was(self, row: Row) -> Source:
        """The last known place of a definition that the files no longer show, perhaps because its file is broken."""
        loaded = await asyncio.to_thread(self._live.reads.definition, row.job)
        if (
            loaded
            and (place := loaded.sources.get(row.name))
            and (self._workspace.root / place.file).exists()
        ):
            return place
        raise WorkspaceError(f"{row.name} is no longer in the files.")

    async def do_build(self, subject: Subject) -> None:
        row = _only_row(subject)
        if row.kind == "task" and not row.is_member:
            raise WorkspaceError(
                f"{row.name} is a single task, which cannot have a dependency. "
                f'Put it in a group with what it needs: press {key_for("edit")}, and give it a "task_group".'
            )
        if (snapshot := await self._snapshot()) is None:
            return
        draft = snapshot.find(row.name)
        if draft is None or draft.role != row.kind:
            raise WorkspaceError(f"{row.name} is no longer in the files.")
        self._check_writable(draft.source)
        dependency = await asyncio.to_thread(Dependency, snapshot, draft)

        async def write(fields: dict[str, Any]) -> None:
            def change(editor: Editor) -> None:
                if dependency.differs_from(editor.fields_of(row.name)):
                    raise WorkspaceError(
                        "Not saved: someone has changed this dependency in the file meanwhile.\n"
                        "Cancel, and open the builder again to see what it is now."
                    )
                editor.set_fields(row.name, fields)

            if fields:
                await self._save(row.name, row.kind, change)
            else:
                self._app.pop_screen()
                self._app.tell(Notice("Nothing was changed."))

        await self._app.push_screen(Builder(self._app.look, row.name, dependency, write))

    async def do_create(self, subject: Subject) -> None:
        async def write(proposal: Proposal) -> None:
            kind: Kind = "group" if proposal.sort == "group" else "task"
            await self._save(proposal.full_name, kind, lambda editor: editor.create(kind, proposal.fields))
            await self._go_to(proposal.full_name)

        if snapshot := await self._snapshot():
            group = next((row.job for row in subject.rows if row.job in snapshot.directory.groups), None)
            await self._app.push_screen(JobForm(self._app.look, self._live.clock, snapshot, group, write))

    async def _go_to(self, name: str) -> None:
        """Moves to the new row. Keys wait meanwhile, so that the cursor never moves between two of them."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_KEYS_CAN_WAIT):
                while self._app.is_on_grid and not self._live.is_outdated:
                    if self._live.outline.row(name):
                        return self._app.show_in_grid(name)
                    await asyncio.sleep(POLL / 4)
        return None

    async def _snapshot(self, *, may_have_errors: bool = False) -> FilesSnapshot | None:
        """Returns None, and shows the errors, if the files have any that prevent the action."""
        try:
            snapshot = await asyncio.to_thread(FilesSnapshot, self._workspace)
            if may_have_errors or not snapshot.errors:
                return snapshot
            errors = snapshot.errors
        except InvalidDefinitions as refusal:
            errors = refusal.problems
        await self._external_editor.show_errors(errors, _FIX_FIRST)
        return None

    def _check_writable(self, place: Source) -> None:
        if not os.access(self._workspace.root / place.file, os.W_OK):
            raise WorkspaceError(f"You may not write {place.file}.")

    # From the files to the scheduler

    async def _save(self, name: str, kind: Kind, change: Callable[[Editor], None]) -> None:
        """Closes the sheet once the file is written. It loads without asking only if nothing else has changed."""

        def write() -> tuple[str, Collection[str]]:
            editor = Editor(self._workspace)
            change(editor)
            files = ", ".join(editor.changes())
            catalogue = editor.save().catalogue
            assert catalogue
            job = catalogue.jobs[name.partition("/")[0]]
            return files, {job.name, *job.upstreams}

        before = await self._differences()
        try:
            files, jobs = await asyncio.to_thread(write)
        except InvalidDefinitions as refusal:
            raise WorkspaceError(f"Not saved: the files would not load.\n{refusal.problems[0]}") from None
        self._app.pop_screen()
        if before is None:
            self._app.tell(_not_loaded(f"Saved in {files}"))
        elif before.problems or any(each.partition("/")[0] in jobs for each in _names(before)):
            await self._operator.offer_refresh(
                f"Saved in {files}, which is not loaded yet: other edits are waiting too."
            )
        else:
            self._app.tell(Notice(f"Saved in {files}."))
            self._operator.refresh_now(name, kind)

    async def _offer_refresh(self, preface: str) -> None:
        files = await self._differences()
        if files is None:
            self._app.tell(_not_loaded("The files have no errors"))
        elif files.details or files.problems:
            await self._operator.offer_refresh(preface)
        else:
            self._app.tell(
                Notice("Nothing differs from what is loaded.", holds=lambda: not self._live.on_disk.details)
            )

    async def _differences(self) -> OnDisk | None:
        """None if no scheduler answers."""
        presence = self._live.presence
        if presence and presence.is_alive and presence.status is not SchedulerStatus.SILENT:
            with suppress(WorkspaceError):
                return await self._live.read_files()
        return None


def _only_row(subject: Subject) -> Row:
    if len(subject.rows) > 1:
        raise WorkspaceError("This works on one task or group at a time.")
    if not subject.rows:
        raise WorkspaceError(f"There is no task or group under the cursor. {key_for('create')} makes one.")
    return subject.rows[0]


def _names(files: OnDisk) -> list[str]:
    return [*files.added, *files.changed, *files.removed]


def _not_loaded(news: str) -> Notice:
    return Notice(f"{news}, but no scheduler answers, so nothing was loaded.", good=False)
