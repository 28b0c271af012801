"""`easytask run`: one run, followed to its end."""

import time
from contextlib import closing
from typing import TYPE_CHECKING

import typer

from easytask_tui.cli.arguments import Note, RunDate, Target, reader_of, workspace_of
from easytask_tui.cli.output import Exit, Format, Output, print_records, tell
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.definitions.workspace import WorkspaceError
from easytask_tui.engine.events import Verb
from easytask_tui.service.client import Sender

if TYPE_CHECKING:
    from easytask_tui.service.stand_in import StandIn
    from easytask_tui.store.reader import Reader

app = typer.Typer()

_POLL = 0.05
_WORTH_A_LINE = FINISHED | {State.RUNNING, State.RESTARTING, State.FREEZE}


@app.command()
def run(
    context: typer.Context,
    target: Target,
    run_date: RunDate = None,
    note: Note = None,
    output: Output = Format.TABLE,
) -> None:
    """Force a group or a single task, follow it, and exit with 0 if it succeeds.

    With no scheduler, it runs one for just this, which fires no triggers and gives way to a real one.
    """
    from easytask_tui.service.stand_in import StandIn

    workspace, reader = workspace_of(context), reader_of(context)
    with closing(StandIn(workspace)) as stand_in:
        for problem in stand_in.start():
            tell(problem)
        name = reader.names().resolve(target)
        if "/" in name:
            raise WorkspaceError(
                f"{name} is a member of a group, and `run` takes a group or a single task.\n"
                f"  Run {name.partition('/')[0]}, or use `easytask events force-run {name}`."
            )
        position = reader.journal_end()
        day = run_date and run_date.isoformat()
        (answer,) = Sender(workspace, "cli").send(Verb.FORCE_RUN_TASK, [name], run_date=day, note=note)
        if not answer.accepted or answer.run_id is None:
            raise WorkspaceError(f"refused: {answer.reason}")
        try:
            _follow(reader, stand_in, name, answer.run_id, position)
        except KeyboardInterrupt:
            tell(
                "\nNo longer following. What is running goes on: `easytask` shows it, and `x` there stops it."
            )
            raise
    whole, tasks = reader.run(answer.run_id), reader.members_of(answer.run_id)
    assert whole
    records = [whole, *tasks] if whole.kind == "group" else tasks
    shown = [
        {
            "name": each.name,
            "kind": each.kind,
            "state": each.state.name,
            "reason": each.reason,
            "run_id": each.run_id,
        }
        for each in records
    ]
    print_records(shown, output, ["name", "state", "run_id", "reason"])
    if whole.state is not State.SUCCESS:
        raise typer.Exit(Exit.FAILED)


def _follow(reader: "Reader", stand_in: "StandIn", job: str, run_id: int, position: int) -> None:
    mine = {each.run_id for each in reader.members_of(run_id)}
    closed = False
    while not closed:
        closed = reader.is_closed(run_id)
        position, entries = reader.journal_after(position)
        for entry in entries:
            if entry.run_id in mine and entry.state in _WORTH_A_LINE:
                clock = time.strftime("%H:%M:%S", time.localtime(entry.at))
                tell(f"{clock}  {entry.state.name:<10} {entry.name}  {entry.reason}".rstrip())
        if not closed:
            stand_in.keep_serving(job)
            time.sleep(_POLL)
