"""A problem in one line."""

from easytask_tui.engine.explain.phrases import when
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.problems import Problem, ProblemKind

_SELF_EVIDENT = (ProblemKind.MISSED, ProblemKind.OVERLAPPED)  # their causes give the time


def summary_of(problem: Problem) -> str:
    latest = problem.latest
    words = describe(latest.cause) or problem.kind.value
    if latest.scheduled is None or problem.kind in _SELF_EVIDENT:
        return words
    return f"{words}, in the run of {when(latest.scheduled)}"
