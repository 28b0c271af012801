"""NOTE: a remark on a run, for the next operator."""

from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action
from easytask_tui.engine.model.events import CURRENT, Answer, Event, Refused


def words_of(event: Event) -> str:
    if not (event.note or "").strip():
        raise Refused("a note needs some text")
    return describe(by(event, Action.NOTED))


def note(board: Board, event: Event, target: Target) -> Answer:
    words = words_of(event)
    lone = target.job.alone.get(target.member or target.name) if target.which == CURRENT else None
    run = lone or target.existing_run()
    if run.tasks and (target.member or run.is_of_one_task):
        (task,) = target.tasks_in(run)
        task.note = words
        board.touch(task)
    else:
        run.note = words
        board.touch_run(run)
    return target.accept(f"noted on the {run_name(run)}", run)
