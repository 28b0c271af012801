"""ACKNOWLEDGE and ACCEPT_CLOCK: ending a problem without fixing it."""

from easytask_tui.engine.events import permission
from easytask_tui.engine.events.target import by
from easytask_tui.engine.explain.phrases import clock as shown_time
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action
from easytask_tui.engine.model.events import Acknowledge, Answer, Event, Refused
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.rules import clock, problems


def acknowledge(board: Board, event: Acknowledge) -> Answer:
    if (event.target is None) != event.all:
        raise Refused("ACKNOWLEDGE needs the ids of problems, or all, and not both")
    cause = by(event, Action.ACKNOWLEDGED)
    if event.target is None:
        permission.check_job(board, event, None)
        chosen = [each for each in board.problems if each.kind is not ProblemKind.APPROVAL]
        for each in chosen:
            problems.acknowledge(board, each, cause)
        left = "; what waits for approval stays until it is answered" if board.problems.by_id else ""
        return Answer(accepted=True, reason=f"acknowledged {counted(len(chosen), 'problem')}{left}")
    is_a_number = event.target.isascii() and event.target.isdigit()
    if (problem := board.problems.by_id.get(int(event.target)) if is_a_number else None) is None:
        raise Refused(f"there is no open problem {event.target}; `easytask problems` lists their ids")
    name = problem.name if problem.name.partition("/")[0] == problem.job else None  # else it is a host's
    run_ids = {named.run_id or None for named in problem.occurrences.values()} or {None}
    if event.rights.teams is not None:
        for run_id in run_ids:
            permission.check_job(board, event, name, board.history.get(run_id))
    if problem.kind is ProblemKind.APPROVAL:
        raise Refused(f"problem {problem.id} is a question, so approve or reject {problem.name}")
    problems.acknowledge(board, problem, cause)
    told = f"acknowledged problem {problem.id}, {problem.kind}"
    return Answer(accepted=True, reason=told, target=problem.name, run_id=problem.latest.run_id or None)


def accept_clock(board: Board, event: Event) -> Answer:
    if board.dealt_with_until <= board.now:
        raise Refused("the clock is not behind any trigger that has been dealt with")
    clock.accept(board)
    now = shown_time(board.now, board.policy.zone)
    return Answer(
        accepted=True, reason=f"scheduling resumes from {now}; no trigger that has run will fire again"
    )
