"""Taking up what the last scheduler left, and saying what was found."""

import asyncio
from collections import Counter
from collections.abc import Iterable

from easytask_tui.definitions.states import State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.runners.processes import boot_id
from easytask_tui.service.fleet import Fleet
from easytask_tui.store.archive import Archive

_FATES = {
    "running": "adopted {} still running",
    "ended": "collected {} that had ended",
    "launched": "started {} that had been decided",
    "elsewhere": "awaits news of {} on other hosts",
    "lost": "lost {}",
}


async def adopt(engine: Engine, archive: Archive, runner: Fleet) -> Counter[str]:
    """Opens the runner, hands it every live attempt, and counts their fates."""
    runner.open()
    unstored = engine.changes.attempts  # decided by this scheduler, and launched once committed
    instructions = [each for each in engine.live_instructions() if each.key not in unstored]
    boots = archive.boots([each.key for each in instructions])
    live = engine.live
    fates: Counter[str] = Counter()
    for each in instructions:
        if isinstance(each, Launch):
            # With no status on disk, only what no runner accepted, in this boot, is safe to start.
            may_have_run = boots[each.key] != boot_id() or live[each.key].state is not State.TRIGGER
            fates[runner.adopt(each, rebooted=may_have_run)] += 1
        else:
            runner.stop(each.key)
    # Two turns bring their reports, which must come before any trigger can count them as at work.
    await asyncio.sleep(0)
    await asyncio.sleep(0)
    return fates


def summary(fates: Counter[str], new_runs: Iterable[Run], *, after_a_crash: bool) -> str | None:
    found = [words.format(counted(fates[fate], "attempt")) for fate, words in _FATES.items() if fates[fate]]
    if missed := sum(run.count for run in new_runs if run.origin is Origin.MISSED):
        found.append(f"missed {counted(missed, 'trigger')}")
    if after_a_crash:
        return (
            f"the last scheduler ended without stopping; {', '.join(found) or 'nothing was lost or missed'}"
        )
    return ", ".join(found) or None
