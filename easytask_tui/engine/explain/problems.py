"""A problem in one line."""

from easytask_tui.engine.explain.phrases import when
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.causes import NotLoaded
from easytask_tui.engine.model.problems import NO_RUN, Problem, ProblemKind

_SELF_EVIDENT = (ProblemKind.MISSED, ProblemKind.OVERLAPPED)  # their causes give the time


def summary_of(problem: Problem) -> str:
    latest = problem.latest
    words = describe(latest.cause) or problem.kind.value
    if (condition := problem.occurrences.get(NO_RUN)) and condition is not latest:
        words += f"; {describe(condition.cause)}"  # as why a host's tasks are unreachable
    if isinstance(latest.cause, NotLoaded):
        words += ". Rerun it, or mark it SUCCESS to count all such triggers as done"
    if latest.scheduled is None or problem.kind in _SELF_EVIDENT:
        return words
    at = when(latest.scheduled)
    run = at if latest.run_date in (None, latest.scheduled.date()) else f"{latest.run_date} ({at})"
    return f"{words}, in the run of {run}"
