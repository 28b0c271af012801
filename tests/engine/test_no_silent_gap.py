"""Whatever happens, work that was due is done, on its way, or leads to a problem. It shares no code with the review."""

import random

import pytest

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.causes import Action, ByOperator, NeedsPrevious, Simple
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Origin
from easytask_tui.engine.rules import problems
from tests.support.chaos import SEEDS, disturb, random_workspace


class Audit:
    def __init__(self, run):
        self.run, self.seen = run, run.all_problems

    def gaps(self):
        # A problem that ended with runs still in it was acknowledged.
        named = {each.id for problem in self.seen.values() for each in problem.occurrences.values()}
        self.runs = {each.id: each for name in self.run.engine.jobs for each in self.run.runs(name)}
        return [
            (each.job.name, each.id, each.state.name, each.cause)
            for each in self.runs.values()
            if each.origin is not Origin.ALONE and not self.is_accounted_for(each, named)
        ]

    def is_accounted_for(self, run, named):
        siblings = [each for each in self.runs.values() if each.job.name == run.job.name and each.id > run.id]
        if run.is_open or run.id in named or any(each.due_at == run.due_at for each in siblings):
            return True
        succeeded_later = any(each.state is State.SUCCESS for each in siblings) or any(
            each.state is State.SUCCESS
            and (each.run_id or 0) > run.id
            and each.name.partition("/")[0] == run.job.name
            for each in self.run.journal
        )
        heals = (
            any(each.job.self_healing for each in (run, *siblings))
            or self.run.engine.jobs[run.job.name].definition.self_healing
        )
        if succeeded_later and (heals or self.was_overlapped(run)):
            return True
        if not run.is_admitted and run.state is State.BLOCKED:
            upstreams = (self.runs.get(link.upstream_run_id) for link in run.links.values())
            return any(
                each and self.has_a_problem(each, named) for each in upstreams
            ) or self.is_after_an_outage(run, named)
        if run.state is State.SKIPPED and run.undone is None:
            return True
        if not run.tasks:
            return is_meant(run.cause)
        if isinstance(run.cause, ByOperator) and run.state in (State.SUCCESS, State.SKIPPED):
            return not run.is_stale
        return all(self.task_is_accounted_for(task, named) for task in run.tasks.values())

    def task_is_accounted_for(self, task, named):
        if task.id in named or task.state not in FINISHED or is_meant(task.cause):
            return True
        if task.state is State.BLOCKED:
            return self.has_a_problem(task.run, named)
        return not task.stale and (
            task.counts_as is State.SUCCESS or (task.state is State.SKIPPED and not task.undone)
        )

    def has_a_problem(self, run, named, depth=0):
        if run.id in named or any(task.id in named for task in run.tasks.values()) or run.is_open:
            return True
        upstreams = (self.runs.get(link.upstream_run_id) for link in run.links.values())
        further = any(each and depth < 5 and self.has_a_problem(each, named, depth + 1) for each in upstreams)
        return further or self.is_after_an_outage(run, named) or self.follows_a_problem(run, named)

    def follows_a_problem(self, run, named):
        """Under `depends_on_past`."""
        for needs in {task.cause for task in run.tasks.values() if isinstance(task.cause, NeedsPrevious)}:
            missed = (each for each in self.run.runs(run.job.name) if each.origin is Origin.MISSED)
            previous = self.runs.get(needs.run_id) or next(
                each for each in missed if each.local_time >= needs.at
            )
            if self.has_a_problem(previous, named):
                return True
        return False

    def is_after_an_outage(self, run, named):
        """Missed triggers have one record, at the last of them."""
        missed = [each for each in self.runs.values() if hasattr(each.cause, "first") and each.id in named]
        return any(
            each.job.name == (link.via or name) and each.cause.first.timestamp() <= link.due_at <= each.due_at
            for name, link in run.links.items()
            for each in missed
            if link.due_at
        )

    def was_overlapped(self, run):
        return any(
            problem.kind is ProblemKind.OVERLAPPED and problem.name == run.job.name
            for problem in self.seen.values()
        ) and (run.origin is Origin.OVERLAPPED or (run.started_at is None and run.state is State.SKIPPED))


def is_meant(cause):
    """An operator disabled, removed or froze it."""
    cause = getattr(cause, "because", cause)
    by_operator = isinstance(cause, ByOperator) and cause.action is Action.DISABLED
    return by_operator or cause in (Simple.INACTIVE, Simple.REMOVED, Simple.OVERTAKEN)


def gaps_after_a_random_life(play, seed):
    rng = random.Random(seed)
    run = play(*random_workspace(rng), stored=seed % 8 == 0)
    for step in range(100):
        disturb(run, rng)
        if step % 25 == 24 and seed % 8 == 0:
            run.restart(at=run.now + rng.choice([1, 20_000]))
    return Audit(run).gaps()


@pytest.mark.parametrize("seed", range(SEEDS or 60))
def test_no_due_work_is_left_undone_in_silence(play, seed):
    assert gaps_after_a_random_life(play, seed) == []


# The search starts at a seed that is known to show the gap, and goes on if that one no longer does.
FIRST_SEEDS = {
    "failed": 1,
    "lost": 1,
    "terminated": 19,
    "blocked": 3,
    "missed": 1,
    "overlapped": 1,
    "stale": 95,
}


@pytest.mark.parametrize("kind", FIRST_SEEDS)
def test_the_audit_finds_a_problem_that_is_suppressed(play, monkeypatch, kind):
    report = problems.report
    monkeypatch.setattr(
        problems,
        "report",
        lambda board, given, *rest, **more: given == kind or report(board, given, *rest, **more),
    )
    seeds = range(FIRST_SEEDS[kind], FIRST_SEEDS[kind] + 200)
    assert any(gaps_after_a_random_life(play, seed) for seed in seeds if seed % 8)
