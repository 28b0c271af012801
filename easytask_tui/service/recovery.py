"""Adopting the last scheduler's attempts, and saying what was found."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Set

from easytask_tui.definitions.states import State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.runners.processes import boot_id
from easytask_tui.runners.router import RunnerRouter
from easytask_tui.runners.runner import EarlierAttempt, Found
from easytask_tui.store import places
from easytask_tui.store.archive import Archive
from easytask_tui.store.reader import Reader

_WORDS = {
    Found.RUNNING: "adopted {} still running",
    Found.ENDED: "collected {} that had ended",
    Found.UNSTARTED: "started {} that had been decided",
    Found.ELSEWHERE: "awaits news of {} on other hosts",
    Found.REJECTED: "rejected {} for other hosts",
    Found.LOST: "lost {}",
}


async def adopt(
    engine: Engine, archive: Archive, runners: RunnerRouter, place: str | None, only: Set[str] | None = None
) -> Counter[Found]:
    """Opens the runners, hands them every live attempt, and counts what they find. `only` limits the keys."""
    runners.open()
    live = engine.live
    boots = archive.boots(list(live.keys() & only if only else live))
    # What is not in the store was decided by this scheduler, and is launched once committed.
    instructions = [each for each in engine.live_instructions() if each.key in boots]
    counts: Counter[Found] = Counter()
    for each in instructions:
        if isinstance(each, Launch):
            counts[runners.adopt(each, _stored(live[each.key], boots[each.key], place))] += 1
        else:
            runners.stop(each.key)
    # Two turns of the loop bring their reports, which must come before a trigger can count them as running.
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    return counts


def stop_given_up(reader: Reader, runners: RunnerRouter, place: str) -> None:
    """Stops the commands of this place that an operator terminated while it was silent."""
    for key in places.given_up_in(reader, place):
        runners.stop(key)


def _stored(task: TaskRun, boot: str, place: str | None) -> EarlierAttempt:
    assert task.attempt
    is_elsewhere = place and task.attempt.queue is None and task.attempt.place not in (None, place)
    if is_elsewhere and task.is_sensing:  # a sensor changes nothing, so it starts again here
        return EarlierAttempt(task.attempt.decided_at)
    return EarlierAttempt(
        decided_at=task.attempt.decided_at,
        # With no status on disk, only what no runner accepted, in this boot, is safe to start.
        may_have_run=boot != boot_id() or task.state is not State.TRIGGER,
        worker=task.attempt.worker,
        started_at=task.attempt.started_at,
        unreachable=task.attempt.unheard_since is not None,
        elsewhere=task.attempt.place if is_elsewhere else None,
    )


def summary(counts: Counter[Found], new_runs: Iterable[Run], *, after_a_crash: bool) -> str | None:
    found = [words.format(counted(counts[each], "attempt")) for each, words in _WORDS.items() if counts[each]]
    if missed := sum(run.count for run in new_runs if run.origin is Origin.MISSED):
        found.append(f"missed {counted(missed, 'trigger')}")
    if after_a_crash:
        return (
            f"the last scheduler ended without stopping; {', '.join(found) or 'nothing was lost or missed'}"
        )
    return ", ".join(found) or None
