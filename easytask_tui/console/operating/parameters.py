"""The parameters that a force or a backfill can be given, as fields of its question."""

from collections.abc import Sequence
from functools import partial

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.console.clock import Clock
from easytask_tui.console.operating.draft import Field
from easytask_tui.console.operating.targets import ResolvedTarget
from easytask_tui.console.text import one_line
from easytask_tui.definitions.catalogue import Parameter
from easytask_tui.definitions.fields import parameters
from easytask_tui.service.reading.reads import Reads

_KEYS = "123456789"  # any more are reached from the one before, with Tab


def fields_for(reads: Reads, targets: Sequence[ResolvedTarget]) -> tuple[Field, ...]:
    """There are none unless every target is of one job."""
    jobs = {target.row.job for target in targets}
    definition = reads.definition(jobs.pop()) if len(jobs) == 1 else None
    if definition is None or "params" not in definition.document:
        return ()
    try:
        declared = parameters.params(definition.document["params"])
    except BadValue:  # an earlier version loaded them
        return ()
    run = reads.run(targets[0].run.id) if targets[0].run else None
    inherits = "dependency" in definition.document or "after" in definition.document
    fields = []
    for place, (name, parameter) in enumerate(declared.items()):
        value = run.params.get(name, parameter.default) if run else parameter.default
        blank = "" if value is None else one_line(value) or "(empty)"
        if inherits and not run:
            blank = f"inherited, else {blank}" if blank else "inherited"
        takes = ", ".join(parameter.choices) or parameter.type
        hint = one_line(f"{parameter.description} ({takes})" if parameter.description else takes)
        fields.append(Field("params", _KEYS[place : place + 1], name, blank, hint, partial(_read, parameter)))
    return tuple(fields)


def _read(parameter: Parameter, text: str, _: Clock) -> str:
    try:
        return parameters.value_for(parameter, text)
    except BadValue as bad:
        raise ValueError(f"This {bad.fault}. {bad.remedy}") from None
