"""From AutoSys's conditions to expressions: within a top box, and across.

A condition is cut at its outermost `&`. A part that names jobs of the same top box is `inside`, and becomes a member's
`dependency`. A part that names other jobs is `outside`, and becomes an `after`, a group's `dependency` or a `wait_for`.
So for a member beside LOAD, `s(LOAD) & s(FEED)` has one of each. An inner box has no state here, so a test of one is
spelt out as tests of its members.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.expression import And, Compare, Expression, InState, Or
from easytask_tui.definitions.states import State
from easytask_tui.importers.jil.commands import has_plain_exit_codes, keeps_its_exit_code
from easytask_tui.importers.jil.conditions import (
    BadCondition,
    Condition,
    Test,
    parse_condition,
    required,
    tests,
)
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.pools import Pools
from easytask_tui.importers.jil.times import Timing
from easytask_tui.importers.naming import valid_name

# Never D, which is STARTED here.
_STATES = {
    "s": [State.SUCCESS],
    "f": [State.FAILED],
    "t": [State.TERMINATED],
    "d": [State.SUCCESS, State.FAILED, State.TERMINATED],
}
_EXIT_CODES = {"=0": "s", "!=0": "f", ">0": "f"}
_CODE = re.compile(r"([!<>=]+)([0-9]{1,3})")
_MOST_SPELT_OUT, _MOST_WATCHED = 20, 200  # members of an inner box, for its success and for any other end
_MOST_OVERRIDES = 1  # each box_success that names a box with its own multiplies the expression


class _Untranslatable(Exception):
    pass


@dataclass
class Waits:
    """The parts of one job's condition. Each must hold."""

    inside: list[Expression] = field(default_factory=list)
    outside: list[Expression] = field(default_factory=list)
    upstreams: list[tuple[JilJob, Test]] = field(default_factory=list)  # what `outside` names in these files
    members: list[JilJob] = field(default_factory=list)  # what `inside` names
    follows: set[JilJob] = field(default_factory=set)  # the boxes within which it needs a success
    only_groups: bool = True


def joined(kind: type[And] | type[Or], parts: Iterable[Expression]) -> Expression:
    flat = tuple(
        dict.fromkeys(
            each for part in parts for each in (part.operands if isinstance(part, kind) else [part])
        )
    )
    return flat[0] if len(flat) == 1 else kind(flat)


class Links:
    def __init__(
        self, jobs: Mapping[str, JilJob], timings: Mapping[JilJob, Timing], pools: Pools, existing: Catalogue
    ) -> None:
        # Large inner boxes. Each gets a task that stands for its success.
        self.ends: set[JilJob] = set()
        self._jobs, self._timings, self._pools = jobs, timings, pools
        self._existing: dict[str, list[str]] = {name: [name] for name in existing.jobs}
        for task in existing.tasks():
            if task.name not in existing.jobs:
                self._existing.setdefault(task.name, []).append(task.full_name)

    def waits_of(self, job: JilJob) -> Waits:
        waits = Waits()
        if not job["condition"]:
            return waits
        try:
            for part in required(parse_condition(job["condition"])):
                self._add(job, part, waits)
        except BadCondition as bad:
            job.needs_hand(f"Its condition {bad}.")
        except _Untranslatable as why:
            job.needs_hand(str(why))
        return waits

    def override(self, box: JilJob, key: str, seen_from: JilJob) -> Expression | None:
        """Its `box_success` or `box_failure`."""
        try:
            if sum(bool(each["box_success"] or each["box_failure"]) for each in box.boxes) > _MOST_OVERRIDES:
                raise _Untranslatable(f"Its {key} is within too many others to be spelt out.")
            condition = parse_condition(box[key])
            for test in tests(condition):
                if not (other := self._jobs.get(test.name)) or box not in other.boxes:
                    raise _Untranslatable(f"Its {key} names {quoted(test.name)}, which is not in it.")
            return self._expression(seen_from, condition)
        except BadCondition as bad:
            box.needs_hand(f"Its {key} {bad}.")
        except _Untranslatable as why:
            box.needs_hand(str(why))
        return None

    def success_of(self, box: JilJob, seen_from: JilJob) -> Expression:
        """The condition that each job in the box has succeeded, or was not due."""
        parts = (
            joined(Or, [self._state(seen_from, each, "s"), *self._not_due(seen_from, each)])
            for each in box.children
            if each.tasks
        )
        return joined(And, parts)

    def _add(self, job: JilJob, part: Condition, waits: Waits) -> None:
        if isinstance(part, Test) and part.kind == "n" and part.name in self._jobs:
            self._pools.keep_apart(job, self._jobs[part.name])
            return
        named = [(self._jobs.get(test.name), test) for test in tests(part)]
        for other, test in named:
            if other and (other is job or other in job.boxes or job in other.boxes):
                raise _Untranslatable(
                    f"Its condition names {quoted(test.name)}: itself, its box or its member."
                )
        expression = self._expression(job, part)
        inside = [other for other, _ in named if other and other.top is job.top]
        if len(inside) == len(named):
            waits.inside.append(expression)
            waits.members += inside
            if isinstance(part, Test) and part.kind == "s":
                waits.follows.update(inside[0].boxes)
            if any(
                self._timings[each].limits_days for other in inside for each in (other, *other.boxes[:-1])
            ):
                job.starts_otherwise(
                    "On a day when what it needs is not due, it is SKIPPED and does not wait."
                )
        elif inside:
            raise _Untranslatable('Its condition joins a job of its box and one outside it with "or".')
        else:
            waits.outside.append(expression)
            waits.upstreams += [(other, test) for other, test in named if other]
            waits.only_groups &= all(other and other.is_box and not other.box for other, _ in named)

    def _expression(self, job: JilJob, condition: Condition) -> Expression:
        if not isinstance(condition, Test):
            parts = [self._expression(job, part) for part in condition.parts]
            return joined(And if condition.operator == "AND" else Or, parts)
        kind, name, other = condition.kind, condition.name, self._jobs.get(condition.name)
        if kind == "v":
            raise _Untranslatable(
                f"Its condition reads the global {quoted(name)}, and here a global starts nothing."
            )
        if other is None and len(found := self._existing.get(valid_name(name), [])) == 1 and kind in _STATES:
            return joined(Or, (InState(state.value, found[0]) for state in _STATES[kind]))
        if other is None:
            raise _Untranslatable(f"Its condition names {quoted(name)}, which is not in these files.")
        if kind == "e" and has_plain_exit_codes(other):
            kind = _EXIT_CODES.get(condition.comparison, kind)
        is_a_member = job.box is not None and other.top is job.top
        can_compare = kind == "e" and is_a_member and keeps_its_exit_code(other)
        if can_compare and (comparison := _CODE.fullmatch(condition.comparison)):
            operator = "==" if comparison[1] == "=" else comparison[1]
            return Compare(other.new_name, "exit_code", operator, Decimal(comparison[2]))
        if kind not in _STATES:
            what = (
                'has notrunning within an "or"'
                if kind == "n"
                else f"compares the exit code of {quoted(name)}"
            )
            raise _Untranslatable(f"Its condition {what}.")
        if other.number("term_run_time") and not (other.is_box and other.box):
            if kind == "t":
                raise _Untranslatable(
                    f"It follows the term_run_time of {quoted(name)}, which ends as FAILED here."
                )
            if kind == "f":
                job.starts_otherwise(f"It also starts when {name} runs out of time, which is a failure here.")
        return self._state(job, other, kind)

    def _state(self, job: JilJob, other: JilJob, kind: str) -> Expression:
        if other.is_box and not other.tasks:
            raise _Untranslatable(f"Its condition names the box {quoted(other.name)}, which is empty.")
        if not (other.is_box and other.box):
            return joined(Or, (InState(state.value, _name(job, other)) for state in _STATES[kind]))
        key = {"s": "box_success", "f": "box_failure"}.get(kind, "")
        if other[key]:
            if not (decided := self.override(other, key, job)):
                raise _Untranslatable(f"The {key} of {quoted(other.name)} does not carry over.")
            return decided
        if kind == "s" and len(other.tasks) <= _MOST_SPELT_OUT:
            return self.success_of(other, job)
        if kind == "s":
            self.ends.add(other)
            return InState(State.SUCCESS.value, _name(job, other))
        if kind == "t" or len(other.tasks) > _MOST_WATCHED or other["box_success"] or other["box_failure"]:
            raise _Untranslatable(
                f"The inner box {quoted(other.name)} is a section here, with no state of its own."
            )
        ended = [joined(Or, [self._state(job, each, "d"), *self._not_due(job, each)]) for each in other.tasks]
        failed = joined(Or, (self._state(job, each, bad) for each in other.tasks for bad in "ft"))
        return joined(And, [*ended, failed] if kind == "f" else ended)

    def _not_due(self, job: JilJob, other: JilJob) -> list[Expression]:
        if not self._timings[other].limits_days:
            return []
        return [joined(And, (InState(State.SKIPPED.value, _name(job, each)) for each in other.tasks))]


def _name(job: JilJob, other: JilJob) -> str:
    return other.new_name if other.top is job.top else other.outcome.name
