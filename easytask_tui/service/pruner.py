"""Keeping the store and the logs to the `keep` setting, in the gaps of the scheduler's loop."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.explain.phrases import clock, counted
from easytask_tui.runners import logs_folder
from easytask_tui.schedule.days import Instant
from easytask_tui.service.log import log
from easytask_tui.service.threads import abandonable
from easytask_tui.store.database import StoreError
from easytask_tui.store.pruning import Pruning
from easytask_tui.store.reader import Reader
from easytask_tui.store.writer import Writer

if TYPE_CHECKING:
    from easytask_tui.service.scheduler import Scheduler

_LONGEST_BETWEEN_PASSES = 3600.0
_LONGEST_NAP = 10.0
_REST = 4  # after a step of pruning, the loop is left alone for so many times as long
_CATCHING_UP = 4  # after a jump, the believed time runs so many times as fast as the clock


def largest_step(keep: float) -> float:
    return max(keep / 100, 1)


def believed_time(before: Instant, step: float, now: Instant, keep: float, watched: float = 0) -> Instant:
    """The time that ages are counted from.

    A clock that has jumped looks just like a long outage. So only the start of a large step is believed
    at once, beyond the time that was `watched` to pass. The rest is caught up with by and by.
    """
    return min(now, before + _CATCHING_UP * min(max(step, 0), watched + largest_step(keep)))


async def keep_up(scheduler: "Scheduler", writer: Writer) -> None:
    last_pass: float | None = None
    while True:
        pause = min(largest_step(scheduler.settings.keep), _LONGEST_BETWEEN_PASSES)
        watched = 0 if last_pass is None else time.monotonic() - last_pass
        if (last_pass is None or watched >= pause) and not scheduler.buffer.error:
            last_pass = time.monotonic()
            try:
                await _prune(scheduler, writer, watched)
            except (StoreError, OSError) as error:
                log.warning("old runs are not pruned this time: %s", error)
            except Exception:
                log.exception("pruning has failed, and will be tried again")
        await asyncio.sleep(min(pause, _LONGEST_NAP))


async def _prune(scheduler: "Scheduler", writer: Writer, watched: float) -> None:
    now, keep, stored = time.time(), scheduler.settings.keep, scheduler.reader.scheduler()
    believed = believed_time(stored.believed_time, now - stored.pruned_at, now, keep, watched)
    horizon = believed - keep
    scheduler.buffer.unstored.scheduler["pruned_before"] = max(stored.pruned_before, horizon)
    pruning = Pruning(writer, horizon, now, lambda *run: scheduler.engine.is_in_use(*run))
    if not await _take_steps(scheduler, pruning.steps()):
        return
    # Once nothing is left from before a jump, there is nothing to be careful of.
    believed = max(believed, pruning.history_starts or believed)
    scheduler.buffer.unstored.scheduler |= {"pruned_at": now, "believed_time": believed}
    if pruning.runs_deleted:
        before = clock(horizon, scheduler.settings.zone)
        log.info("pruned %s from before %s", counted(pruning.runs_deleted, "run"), before)
    await abandonable(partial(prune_logs, scheduler.workspace, horizon))


async def _take_steps(scheduler: "Scheduler", steps: Iterator[None]) -> bool:
    """Says whether it came to the end. It gives up if `keep` changes, as when a slip is put right."""
    keep = scheduler.settings.keep
    while True:
        if scheduler.buffer.error or scheduler.settings.keep != keep:
            return False
        began = time.monotonic()
        try:
            next(steps)
        except StopIteration:
            return True
        await asyncio.sleep(_REST * (time.monotonic() - began))


def prune_logs(workspace: Workspace, horizon: Instant) -> None:
    """It goes by what the store lacks, so a crash or a restore leaves no file behind for good."""
    with closing(Reader(workspace.database)) as reader:
        logs_folder.prune(workspace.logs, horizon, reader.known_attempts)
