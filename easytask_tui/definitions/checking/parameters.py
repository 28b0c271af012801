"""Checks that a run which opens by itself has a value for each parameter, and that no `env` hides one."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.schedules import TRIGGER_KEYS
from easytask_tui.definitions.checking.watchers import WATCHING_KEYS
from easytask_tui.definitions.expression import And, Expression, InState, Not, Or


def parameter_problems(jobs: Mapping[str, Draft]) -> Iterator[FileProblem]:
    for job in jobs.values():
        for name, parameter in job.values.get("params", {}).items():
            if parameter.default is None and (remedy := _remedy_if_no_value(jobs, job, name)):
                fault = f"{job.title} opens runs by itself, and its parameter {quoted(name)} has no default"
                yield job.problem("params", fault, remedy)
            for each in filter(None, (job, job.defaults, *job.members)):
                if name in each.values.get("env", ()):
                    fault = f'{each.title} has {quoted(name)} in its "env", which is also a parameter'
                    yield each.problem(
                        "env", fault, "A parameter is a variable already. Remove or rename one."
                    )


def _remedy_if_no_value(jobs: Mapping[str, Draft], job: Draft, parameter: str) -> str | None:
    if "after" not in job.written and not job.written.keys().isdisjoint((*TRIGGER_KEYS, *WATCHING_KEYS)):
        return 'Give it a "default": a trigger has no other value for it.'
    keys = ("after", "dependency") if job.role == "group" else ("after",)
    conditions = tuple(job.values[key] for key in keys if key in job.values)
    if not conditions or not job.faulty.isdisjoint(keys):
        return None
    if _passes_on(And(conditions), partial(_may_declare, jobs, parameter)):
        return None
    return 'Give it a "default", or declare it in each job whose run can open this one.'


def _may_declare(jobs: Mapping[str, Draft], parameter: str, name: str) -> bool:
    """Also true if another error hides the answer."""
    job = jobs.get(name.partition("/")[0])
    return job is None or "params" in job.faulty or parameter in job.values.get("params", ())


def _passes_on(expression: Expression, declares: Callable[[str], bool], *, negated: bool = False) -> bool:
    """Whether each way in which the expression can hold involves a job that declares the parameter."""
    match expression:
        case InState(_, name):
            return declares(name)
        case Not(operand):
            return _passes_on(operand, declares, negated=not negated)
        case And(operands) | Or(operands):
            needs_all = isinstance(expression, And) != negated
            return (any if needs_all else all)(
                _passes_on(each, declares, negated=negated) for each in operands
            )
    return True  # a comparison, which is an error here already
