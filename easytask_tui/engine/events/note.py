"""NOTE: a word for whoever looks next."""

from easytask_tui.engine.events.target import Target, fill_in
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused


def note(board: Board, event: Event, target: Target) -> Answer:
    if not event.note or not event.note.strip():
        raise Refused("a note needs some text")
    lone = target.job.alone.get(target.member) if target.member and not event.run_date else None
    run = lone or target.existing_run()
    if target.member or run.job.kind == "task":
        fill_in(board, run)
        (task,) = target.tasks_in(run)
        task.note = event.signed("note")
        board.touch(task)
    else:
        run.note = event.signed("note")
        board.move_run(run, run.state, run.reason)
    return target.accept(f"noted on the run of {run.run_date}", run)
