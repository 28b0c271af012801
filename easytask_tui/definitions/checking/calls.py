"""Checks a step that has `call`: its own fields, and what it gives the job that it calls."""

from collections.abc import Iterator

from easytask_tui.config.placeholders import is_variable, placeholders
from easytask_tui.config.validation.problems import BadValue, FileProblem
from easytask_tui.config.validation.wording import did_you_mean, quoted
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.inheriting import NOT_FOR_A_CALL
from easytask_tui.definitions.fields.parameters import value_for

_OF_A_RUN = ("EASYTASK_RUN_DATE", "EASYTASK_FILE", "EASYTASK_LINE")


def field_problems(step: Draft) -> Iterator[FileProblem]:
    if not step.mentions("call"):
        if "with" in step.values:
            yield step.problem("with", f'{step.title} has "with", but no "call"', 'For a command, use "env".')
        return
    for key in filter(step.values.__contains__, NOT_FOR_A_CALL):
        remedy = (
            "Put it in a step of its own."
            if key in ("cmd", "wait_for")
            else "Give it to the job that it calls."
        )
        yield step.problem(key, f'{step.title} has "call" and "{key}", but a call runs no command', remedy)
    job = step.group or step
    if "params" in job.faulty:
        return
    known = {*_OF_A_RUN, *job.values.get("params", ())}
    if step.mentions("for_each"):
        known.add("EASYTASK_ITEM")
    for each in (each for text in step.env.values() for each in placeholders(text)):
        if is_variable(each) and each[2:] not in known:
            remedy = 'Use a parameter of its job, a date, a published value, or with "for_each" ${E:EASYTASK_ITEM}.'
            yield step.problem(
                "with", f'{step.title} has ${{{each}}} in "with", which its run does not have', remedy
            )


def argument_problems(step: Draft, called: Draft) -> Iterator[FileProblem]:
    if "params" in called.faulty or "with" in step.faulty:
        return
    declared, given = called.values.get("params", {}), step.env
    for name, text in given.items():
        gives = f"{step.title} gives {called.title} the parameter {quoted(name)}"
        try:
            if name not in declared:
                raise BadValue(
                    "it does not have", did_you_mean(name, declared) or 'Declare it in its "params".'
                )
            if not any(placeholders(text)):
                value_for(declared[name], text)
        except BadValue as bad:
            yield step.problem("with", f"{gives}, which {bad.fault}", bad.remedy)
    passed_on = (step.group or step).values.get("params", ())
    for name in (name for name, each in declared.items() if each.default is None):
        if name not in given and name not in passed_on:
            fault = f"{step.title} calls {called.title}, which needs a value for {quoted(name)}"
            yield step.problem("call", fault, f'Give one, as in "with": {{{quoted(name)}: "..."}}.')
