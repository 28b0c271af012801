"""What an event has changed besides its target, for the audit trail. It goes by the rows that are to be drawn again."""

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState

_MOST_MEMBERS = 50


def names_reached(board: Board, target: str | None) -> tuple[str, ...]:
    """In its own job and those that need it or that it calls. `job/` stands for a job and all its members."""
    own = board.jobs.get((target or "").partition("/")[0])
    found: list[str] = []
    reached = [own] if own in board.rows_to_draw and own else []
    known = set(reached)
    for job in reached:
        members = board.rows_to_draw[job]
        if job.definition.kind == "task":
            found.append(job.name)
        elif members is None or len(members) > _MOST_MEMBERS:
            found.append(f"{job.name}/")
        else:
            found += [job.name, *sorted(f"{job.name}/{name}" for name in members)]
        further = [each for each in _next_to(board, job) if each in board.rows_to_draw and each not in known]
        reached += further
        known.update(further)
    return tuple(name for name in found if name != target)


def _next_to(board: Board, job: JobState) -> list[JobState]:
    callers = (board.history.get(run.caller.run_id) for run in job.working if run.caller)
    names = [*job.definition.calls, *(run.job.name for run in callers if run)]
    return list(
        dict.fromkeys([*board.dependents.get(job.name, ()), *filter(None, map(board.jobs.get, names))])
    )


def draw_also(board: Board, undrawn: dict[JobState, set[str] | None]) -> None:
    """Puts back the rows that were waiting before the event."""
    for job, members in board.rows_to_draw.items():
        before = undrawn.get(job, set())
        undrawn[job] = None if members is None or before is None else before | members
    board.rows_to_draw = undrawn
