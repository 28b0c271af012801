"""Warns of `D:`, which other schedulers use for "done"."""

from collections.abc import Iterator

from easytask_tui.config.validation.problems import Problem
from easytask_tui.config.validation.wording import printable
from easytask_tui.definitions.checking.drafts import Draft
from easytask_tui.definitions.expression import Expression, InState, atoms


def letter_warnings(draft: Draft) -> Iterator[Problem]:
    for key, value in draft.values.items():
        found = atoms(value) if isinstance(value, Expression) else ()
        if atom := next((each for each in found if isinstance(each, InState) and each.letter == "D"), None):
            name = printable(atom.name)
            fault = f'{draft.title} has D:{name} in "{key}", which means STARTED and not "done"'
            remedy = f"It holds only for a moment. For done, write (S:{name}) or (F:{name}) or (T:{name})."
            yield draft.problem(key, fault, remedy, "warning")
