"""The `run_if` rules, as demands on how the upstream tasks ended."""

from typing import NamedTuple

from easytask_tui.definitions.states import BAD, FINISHED, State

_SUCCEEDED = frozenset({State.SUCCESS})
_SKIPPED = frozenset({State.SKIPPED})


class Demands(NamedTuple):
    every: frozenset[State] | None = None  # every upstream ended in one of these
    some: frozenset[State] | None = None  # at least one did
    # When the demands are not met, a bad upstream makes it BLOCKED if all ended in these. Else it is SKIPPED.
    blocks_among: frozenset[State] = frozenset()


RULES = {
    "all_success": Demands(every=_SUCCEEDED, blocks_among=FINISHED),
    "all_failed": Demands(every=BAD),
    "all_skipped": Demands(every=_SKIPPED),
    "all_done": Demands(every=FINISHED),
    "all_done_min_one_success": Demands(every=FINISHED - _SKIPPED, some=_SUCCEEDED, blocks_among=BAD),
    "one_success": Demands(some=_SUCCEEDED, blocks_among=FINISHED),
    "one_failed": Demands(some=BAD),
    "one_done": Demands(some=FINISHED - _SKIPPED - {State.BLOCKED}),
    "none_failed": Demands(every=FINISHED - BAD, blocks_among=FINISHED),
    "none_skipped": Demands(every=FINISHED - _SKIPPED),
    "none_failed_min_one_success": Demands(every=FINISHED - BAD, some=_SUCCEEDED, blocks_among=FINISHED),
}
