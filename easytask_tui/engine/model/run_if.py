"""The `run_if` rules, as requirements on how the upstream tasks ended."""

from typing import NamedTuple

from easytask_tui.definitions.states import BAD, FINISHED, State

_SUCCEEDED = frozenset({State.SUCCESS})
_SKIPPED = frozenset({State.SKIPPED})


class Requirement(NamedTuple):
    every: frozenset[State] | None = None  # every upstream ended in one of these
    some: frozenset[State] | None = None  # at least one did
    # When it is not met, a bad upstream makes it BLOCKED if all ended in these. Else it is SKIPPED.
    blocks_among: frozenset[State] = frozenset()


RULES = {
    "all_success": Requirement(every=_SUCCEEDED, blocks_among=FINISHED),
    "all_failed": Requirement(every=BAD),
    "all_skipped": Requirement(every=_SKIPPED),
    "all_done": Requirement(every=FINISHED),
    "all_done_min_one_success": Requirement(every=FINISHED - _SKIPPED, some=_SUCCEEDED, blocks_among=BAD),
    "one_success": Requirement(some=_SUCCEEDED, blocks_among=FINISHED),
    "one_failed": Requirement(some=BAD),
    "one_done": Requirement(some=FINISHED - _SKIPPED - {State.BLOCKED}),
    "none_failed": Requirement(every=FINISHED - BAD, blocks_among=FINISHED),
    "none_skipped": Requirement(every=FINISHED - _SKIPPED),
    "none_failed_min_one_success": Requirement(every=FINISHED - BAD, some=_SUCCEEDED, blocks_among=FINISHED),
}
