"""NOTE: a word for whoever looks next."""

from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action
from easytask_tui.engine.model.events import CURRENT, Answer, Event, Refused


def note(board: Board, event: Event, target: Target) -> Answer:
    if not event.note or not event.note.strip():
        raise Refused("a note needs some text")
    lone = target.job.alone.get(target.member) if target.member and target.which == CURRENT else None
    run, words = lone or target.existing_run(), describe(by(event, Action.NOTED))
    if run.tasks and (target.member or run.is_of_one_task):
        (task,) = target.tasks_in(run)
        task.note = words
        board.touch(task)
    else:
        run.note = words
        board.touch_run(run)
    return target.accept(f"noted on the {run_name(run)}", run)
