"""Checking the parameters that an operator gives."""

from collections.abc import Mapping

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.fields.parameters import value_for
from easytask_tui.engine.model.events import Refused


def checked(job: Job, given: Mapping[str, str], base: Mapping[str, str]) -> dict[str, str]:
    """A value for each parameter: the one that is given, else the one in `base`."""
    if unknown := next((name for name in given if name not in job.params), None):
        known = f"its parameters are {', '.join(job.params)}" if job.params else "it has none"
        raise Refused(f"{job.name} has no parameter {quoted(unknown)}; {known}")
    found = {**job.default_params, **base, **given}
    if missing := [name for name in job.params if name not in found]:
        raise Refused(f"{job.name} needs a value for {', '.join(missing)}; give -p {missing[0]}=VALUE")
    for name, parameter in job.params.items():
        try:
            found[name] = value_for(parameter, found[name])
        except BadValue as bad:
            raise Refused(f"the parameter {name} {bad.fault}. {bad.remedy}") from None
    return {name: found[name] for name in job.params}
