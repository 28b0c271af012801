"""From the text of a dependency to its expression."""

import re
from functools import lru_cache

from easytask_tui.definitions.expression import And, Expression, InState
from easytask_tui.definitions.states import State

_CONDITION = re.compile(rf"(\()?([{''.join(state.value for state in State)}]):([\w./-]+)(?(1)\))")


@lru_cache(maxsize=1024)
def parse(text: str) -> Expression:
    """Raises `BadExpression`."""
    # Most dependencies are like `(S:a) and (S:b)`. They need no parser, which is slow to import and to build.
    found = [_CONDITION.fullmatch(part) for part in text.split(" and ")]
    if all(found):
        conditions = tuple(InState(match[2], match[3]) for match in found if match)
        return And(conditions) if len(conditions) > 1 else conditions[0]
    from easytask_tui.definitions.grammar import parse_by_grammar

    return parse_by_grammar(text)
