"""Checks that a run which opens by itself has a value for each parameter, and that no `env` hides one."""

from collections.abc import Callable, Iterator, Mapping

from easytask_tui.config.validation.problems import Problem
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.checking.drafts import Draft
from easytask_tui.definitions.expression import And, Expression, InState, Not, Or


def parameter_problems(catalogue: Catalogue, drafts: Mapping[str, Draft]) -> Iterator[Problem]:
    for job in catalogue.jobs.values():
        draft = drafts[job.name]
        for name, parameter in job.params.items():
            if parameter.default is None and (remedy := _lacks_a_value(catalogue, job, name)):
                fault = f"{draft.title} opens runs by itself, and its parameter {quoted(name)} has no default"
                yield draft.problem("params", fault, remedy)
            for each in filter(None, (draft, draft.defaults, *draft.members)):
                if name in each.values.get("env", ()):
                    fault = f'{each.title} has {quoted(name)} in its "env", which is also a parameter'
                    yield each.problem(
                        "env", fault, "A parameter is a variable already. Remove or rename one."
                    )


def _lacks_a_value(catalogue: Catalogue, job: Job, name: str) -> str | None:
    if job.schedule or job.on_file:
        return 'Give it a "default": a trigger has no other value for it.'
    if job.dependency and not _passes_on(
        job.dependency, lambda each: name in catalogue.jobs[each.partition("/")[0]].params
    ):
        return 'Give it a "default", or declare it in each job whose run can open this one.'
    return None


def _passes_on(expression: Expression, declares: Callable[[str], bool], *, negated: bool = False) -> bool:
    """Whether each way in which it can hold involves a job that declares the parameter."""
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
    return False
