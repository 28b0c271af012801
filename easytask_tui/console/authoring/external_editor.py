"""The `e` key: the operator's editor at a definition, then a check of the files, then the refresh."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from rich.text import Text

from easytask_tui.config.validation.problems import FileProblem, errors_among
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.authoring.editor_commands import editor_command
from easytask_tui.console.base_app import BaseApp
from easytask_tui.console.dialogs.dialog import Choice, Dialog
from easytask_tui.console.live import POLL
from easytask_tui.console.text import lines_of
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.engine.explain.phrases import counted

NOT_LOADED = "Nothing is loaded while the files have errors. The old definitions stay active."
_MOST_SHOWN = 100


class EditingApp(BaseApp, Protocol):
    async def lend_terminal(self, command: Sequence[str]) -> int: ...


class ExternalEditor:
    def __init__(self, app: EditingApp, offer_refresh: Callable[[str], Awaitable[None]]) -> None:
        """`offer_refresh` is given a preface, once the files would load."""
        assert app.live.workspace
        self._app, self._workspace, self._offer_refresh = app, app.live.workspace, offer_refresh

    async def open(self, place: Source) -> None:
        app = self._app
        try:
            command = editor_command(self._workspace.root / place.file, place.line)
        except WorkspaceError as error:
            return app.refuse(str(error))
        # It also catches keys that were typed ahead for the editor. On the grid they would be events.
        waiting = Dialog(app.look, f"Editing {place.file}", Text("Scheduling continues."), [])
        await app.push_screen(waiting)
        app.run_worker(self._edit(command, place, waiting), group="editing")
        return None

    async def _edit(self, command: Sequence[str], place: Source, waiting: Dialog) -> None:
        app, program = self._app, Path(command[0]).name
        try:
            code = await app.lend_terminal(command)
        except OSError as error:
            failure = f"{program} could not start: {error.strerror}."
        else:
            how = "signal" if code < 0 else "exit code"
            failure = f"{program} ended with {how} {abs(code)}." if code else ""
        waiting.show("Checking the files…", "")
        loaded, _ = await asyncio.to_thread(read_workspace, self._workspace)
        while app.screen is not waiting:  # a dialog may be saying why Ctrl-Z did nothing; let it be read
            await asyncio.sleep(POLL)
        app.pop_screen()
        if failure:
            app.refuse(failure)
        if errors := errors_among(loaded.problems):
            await self.show_errors(errors, NOT_LOADED, place)
        else:
            warnings = (problem for problem in loaded.problems if problem.file == place.file)
            await self._offer_refresh(next((f"Warning: {problem}" for problem in warnings), ""))

    async def show_errors(
        self, errors: Sequence[FileProblem], outcome: str, edited: Source | None = None
    ) -> None:
        """Offers to edit at the first error. Errors in the file that was just edited come first."""
        look = self._app.look
        errors = sorted(errors, key=lambda problem: not edited or problem.file != edited.file)
        lines = []
        for problem in errors[:_MOST_SHOWN]:
            fault, *remedy = lines_of(problem.message)
            place = problem.file if problem.line is None else f"{problem.file}:{problem.line}"
            lines += [
                Text(place, look.strong),
                Text(fault, look.bad),
                Text(" ".join(map(str.strip, remedy))),
                Text(),
            ]
        first = Source(errors[0].file, errors[0].line or 1)
        choices = [Choice("escape,q,n", "esc", "close")]
        if (self._workspace.root / first.file).is_file():
            label = "edit again" if edited else "edit"
            choices.insert(0, Choice("e,enter", "e, enter", label, partial(self.open, first)))
        body = Text("\n").join([*lines, Text(outcome, look.muted)])
        await self._app.push_screen(
            Dialog(look, f"The files have {counted(len(errors), 'error')}", body, choices)
        )
