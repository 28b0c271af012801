"""`easytask run`: one run, followed to its end."""

import math
import time
from typing import TYPE_CHECKING

import typer

from easytask_tui.cli.arguments import (
    File,
    Line,
    Note,
    Params,
    Repeat,
    RunDate,
    Target,
    read_file,
    read_params,
)
from easytask_tui.cli.context import place_of, reads_of, with_a_scheduler
from easytask_tui.cli.output import Exit, Format, Output, print_records, tell
from easytask_tui.cli.unloaded import tell_if_not_loaded
from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.names import labelled
from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender

if TYPE_CHECKING:
    from easytask_tui.service.reading.reads import Reads
    from easytask_tui.service.starting.one_shot import OneShotScheduler

app = typer.Typer()

_POLL, _REMOTE_POLL = 0.05, 0.25
_EXPLAIN_AFTER = 2  # seconds with no change
_WAITING_SHOWN = 3
_REPORTED_STATES = FINISHED | {State.RUNNING, State.RESTARTING, State.FREEZE}


@app.command()
def run(
    context: typer.Context,
    target: Target,
    run_date: RunDate = None,
    params: Params = None,
    file: File = None,
    line: Line = None,
    repeat: Repeat = None,
    note: Note = None,
    output: Output = Format.TABLE,
) -> None:
    """Start a group or a single task now, and follow it.

    It exits with 0 if the run succeeds. With no scheduler, it runs one for just this, which fires no triggers
    and gives way to a real one.
    """
    given = read_params(params)
    one_shot = with_a_scheduler(context)
    place, reads = place_of(context), reads_of(context, follows=True)
    name = reads.full_name(target)
    if "/" in name:
        raise WorkspaceError(
            f"{name} is a member of a group, and `run` takes a group or a single task.\n"
            f"  Run {name.partition('/')[0]}, or use `easytask events force-run {name}`."
        )
    position = reads.journal_end()
    day = run_date and run_date.isoformat()
    (answer,) = Sender(place, "cli").send(
        Verb.FORCE_RUN_TASK,
        [name],
        run_date=day,
        params=given,
        file=read_file(file, place),
        line=line,
        repeat=repeat or [],
        note=note,
    )
    if not answer.accepted or answer.run_id is None:
        raise WorkspaceError(f"refused: {answer.reason}")
    tell_if_not_loaded(place)
    try:
        _follow(reads, one_shot, name, answer.run_id, position)
    except KeyboardInterrupt:
        tell("\nNo longer following. What is running goes on: `easytask` shows it, and `x` there stops it.")
        raise
    whole, tasks = reads.run(answer.run_id), reads.members_of(answer.run_id)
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


def _follow(
    reads: "Reads", one_shot: "OneShotScheduler | None", job: str, run_id: int, position: int
) -> None:
    member_ids = {each.run_id for each in reads.members_of(run_id)}
    max_id = max(member_ids, default=0)
    closed, explain_at = False, time.monotonic() + _EXPLAIN_AFTER
    while not closed:
        closed = reads.is_closed(run_id)
        position, entries = reads.journal_after(position)
        for entry in entries:
            is_unseen = entry.run_id not in member_ids and (entry.run_id or 0) > max_id
            if is_unseen and entry.name.startswith(f"{job}/"):  # it may be a new item of this run
                member_ids = {each.run_id for each in reads.members_of(run_id)}
                max_id = max(*member_ids, entry.run_id or 0)
            if entry.run_id in member_ids and entry.state in _REPORTED_STATES:
                _report(entry.at, entry.state, entry.name, entry.reason)
                explain_at = time.monotonic() + _EXPLAIN_AFTER
        if not closed:
            if time.monotonic() >= explain_at:
                explain_at = math.inf
                _explain_wait(reads, run_id)
            if one_shot:
                one_shot.keep_serving(job)
            time.sleep(_POLL if one_shot else _REMOTE_POLL)


def _explain_wait(reads: "Reads", run_id: int) -> None:
    """A run that is held, or waits for a time or a slot, would otherwise look hung."""
    tasks = reads.members_of(run_id)
    if not any(each.state in LIVE for each in tasks):
        for each in [each for each in tasks if each.state is State.ACTIVE][:_WAITING_SHOWN]:
            _report(time.time(), each.state, each.name, each.reason)


def _report(at: float, state: State, name: str, reason: str) -> None:
    clock = time.strftime("%H:%M:%S", time.localtime(at))
    tell(printable(f"{clock}  {state.name:<10} {labelled(name)}  {reason}".rstrip()))
