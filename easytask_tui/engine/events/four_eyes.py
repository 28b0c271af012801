"""An approval with `by`: who may answer it, and the other events that would do without its answer."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Job, Task, expression_in
from easytask_tui.definitions.expression import Expression, names
from easytask_tui.definitions.states import State
from easytask_tui.engine.events.bypass import covers_a_run
from easytask_tui.engine.events.target import Target, run_name
from easytask_tui.engine.model import events
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Event, Forbidden, Refused
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.rules import approvals, call_lookup


class _Step(NamedTuple):
    """A member, in the run that matters, if there is one yet."""

    job: Job
    name: str
    run: Run | None

    @property
    def task(self) -> TaskRun | None:
        return self.run.tasks.get(self.name) if self.run else None

    @property
    def definition(self) -> Task:
        return self.job.tasks[self.name]

    @property
    def is_passed(self) -> bool:
        task = self.task
        return bool(task and (task.counts_as is State.SUCCESS or task.approved) and not task.stale)


def require(board: Board, event: Event, step: Task, runs: Iterable[Run | None]) -> None:
    """The right to answer this step in these runs."""
    role, roles, person = step.approver, event.rights.roles, event.rights.person
    if role is None or roles is None:
        return
    need = f"{step.full_name} needs the approval of the role {role}"
    if role not in roles:
        raise Forbidden(f"{need}, which {event.actor} does not have")
    if person is None:
        raise Forbidden(f"{need}, from a person; give {event.actor} a `user` in the settings")
    for run in filter(None, runs):
        if asked := approvals.asked_for_by(board, run, person):
            work = f"the {run_name(asked)} of {asked.job.name}"
            raise Forbidden(f"{need}, from someone other than {person}, who asked for {work}")


def check(board: Board, event: Event, target: Target) -> None:
    if not board.has_approvers or event.rights.roles is None:
        return
    job, run = target.job.definition, target.run
    is_one_step = target.member is not None or job.kind == "task"
    named = [_Step(job, name, run) for name in job.tasks if target.member in (None, name)]
    in_hand = [run] if run and (run.needs_attention or target.names_a_run) else []
    match event:
        case events.Disable() if is_one_step:
            _require_all(board, event, named, list(target.job.open_runs()))
        case events.BypassStep(undo=False):
            is_for_this_run = not event.next and covers_a_run(board, target)
            _require_all(board, event, named, in_hand if is_for_this_run else [])
            if is_for_this_run and run is None:  # then it does not wait for other jobs
                _require_up_to(board, event, target, _needed_by(board, job.dependency, None, target.day))
        case events.ModifyStatus(status=State.SUCCESS | State.SKIPPED | State.FAILED):
            _require_all(board, event, [it for it in named if is_one_step or not it.is_passed], [run])
            if event.status is not State.FAILED:
                _require_before(board, event, target, named)
                _refuse_if_early(target, named)
        case events.Force():
            if is_one_step:
                is_apart = event.alone or (run is not None and run.is_alone)
                steps = [each._replace(run=None) for each in named] if is_apart else named
                _require_before(board, event, target, steps, with_calls=False)
            if target.member is None:
                _require_up_to(board, event, target, _needed_by(board, job.dependency, run, target.day))
        case events.Rerun(downstream=False, stale=False) | events.ModifyStatus(status=State.ACTIVE):
            # It waits for a question that is open, but would go ahead on an answer that was for other input.
            before = set(_not_passed(board, named, target.day)).difference(named)
            _require_all(board, event, [each for each in before if each.task and each.task.stale], [run])
        case events.Backfill(ignore_upstream=True):
            waits = [job.dependency, *(expression_in(task.wait_for) for task in job.tasks.values())]
            needed = (step for each in waits for step in _needed_by(board, each, None, None))
            _require_up_to(board, event, target, needed)


def _refuse_if_early(target: Target, marked: list[_Step]) -> None:
    """Otherwise one person could first mark the step, and then ask for its run."""
    run = target.run
    has_begun = run is not None and (run.has_turn or (run.is_admitted and not run.is_open))
    if target.member and not has_begun and any(each.definition.approver for each in marked):
        raise Refused(f"the run of {target.name} has not begun; answer when it asks, or bypass it")


def _require_all(board: Board, event: Event, steps: list[_Step], runs: Iterable[Run | None]) -> None:
    for step in steps:
        require(board, event, step.definition, runs)


def _require_before(
    board: Board, event: Event, target: Target, steps: list[_Step], *, with_calls: bool = True
) -> None:
    found = (each for step in steps for each in _before(board, step, target.day, with_calls=with_calls))
    _require_up_to(board, event, target, found)


def _require_up_to(board: Board, event: Event, target: Target, last: Iterable[_Step]) -> None:
    day = None if isinstance(event, events.Backfill) else target.day
    for step in _not_passed(board, last, day):
        require(board, event, step.definition, [step.run, target.run] if day else [])


def _not_passed(board: Board, last: Iterable[_Step], day: date | None) -> list[_Step]:
    """These steps and all before them, as far back as they have not been passed."""
    found = reachable(last, lambda each: () if each.is_passed else _before(board, each, day))
    return [step for step in found if not step.is_passed]


def _before(board: Board, step: _Step, day: date | None, *, with_calls: bool = True) -> Iterator[_Step]:
    """What has to end before it does."""
    job, name, run = step
    yield from (_Step(job, each, run) for each in job.needs.get(name, ()))
    yield from _needed_by(board, expression_in(step.definition.wait_for), run, day)
    if not (run and run.is_admitted):
        yield from _needed_by(board, job.dependency, run, day)
    if with_calls and (called := board.jobs.get(step.definition.call or "")):
        its_run = call_lookup.called_by(board, step.task) if step.task else None
        yield from (_Step(called.definition, each, its_run) for each in called.definition.tasks)


def _needed_by(
    board: Board, expression: Expression | None, run: Run | None, day: date | None
) -> Iterator[_Step]:
    """The steps of other jobs that it names: in the linked runs, or else in their current runs of that day."""
    for name, _, member in (each.partition("/") for each in names(expression)):
        if (job := board.jobs.get(name)) is None:
            continue
        link = run.links.get(name) if run else None
        current = job.current if job.current and job.current.run_date == day else None
        upstream = board.history.get(link.run_id) if link else current
        if not (upstream and upstream.state is State.SUCCESS and not upstream.is_stale):
            chosen = (each for each in job.definition.tasks if member in ("", each))
            yield from (_Step(job.definition, each, upstream) for each in chosen)
