"""Keeping the store and the logs to the `keep` setting, in the gaps of the scheduler's loop."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.explain.phrases import clock, counted
from easytask_tui.runners import logs_folder
from easytask_tui.schedule.days import Instant
from easytask_tui.service.commit_buffer import CommitBuffer
from easytask_tui.service.log import log
from easytask_tui.service.threads import abandonable
from easytask_tui.store.database import Location, StoreError
from easytask_tui.store.pruning import LetGo, Pruning
from easytask_tui.store.reader import Reader
from easytask_tui.store.writer import Writer

_LONGEST_BETWEEN_PASSES = 3600.0
_LONGEST_SLEEP = 10.0
_REST = 4  # after a step of pruning, the loop is left alone for so many times as long
_CATCHING_UP = 4  # after a jump, the believed time runs so many times as fast as the clock


def largest_step(keep: float) -> float:
    return max(keep / 100, 1)


def believed_time(before: Instant, step: float, now: Instant, keep: float, watched: float = 0) -> Instant:
    """The time that ages are counted from.

    A clock that has jumped looks just like a long outage. So only the start of a large step is believed
    at once, beyond the time that was `watched` to pass. The rest is caught up with gradually.
    """
    return min(now, before + _CATCHING_UP * min(max(step, 0), watched + largest_step(keep)))


@dataclass(frozen=True)
class Pruner:
    workspace: Workspace
    reader: Reader
    writer: Writer
    buffer: CommitBuffer
    settings: Callable[[], Settings]  # those in force now
    let_go: LetGo

    async def run(self) -> None:
        last_pass: float | None = None
        while True:
            pause = min(largest_step(self.settings().keep), _LONGEST_BETWEEN_PASSES)
            watched = 0 if last_pass is None else time.monotonic() - last_pass
            if (last_pass is None or watched >= pause) and not self.buffer.error:
                last_pass = time.monotonic()
                try:
                    await self._prune(watched)
                except (StoreError, OSError) as error:
                    log.warning("old runs are not pruned this time: %s", error)
                except Exception:
                    log.exception("pruning has failed, and will be tried again")
            await asyncio.sleep(min(pause, _LONGEST_SLEEP))

    async def _prune(self, watched: float) -> None:
        now, keep, stored = time.time(), self.settings().keep, self.reader.scheduler()
        believed = believed_time(stored.believed_time, now - stored.pruned_at, now, keep, watched)
        horizon = believed - keep
        self.buffer.unstored.scheduler["pruned_before"] = max(stored.pruned_before, horizon)
        events_stay = max((self.settings().keep_audit or 0) - keep, 0)
        pruning = Pruning(self.writer, horizon, now, self.let_go, events_stay)
        if not await self._take_steps(pruning.steps()):
            return
        # Once no run is left from before a clock jump, believing the clock can delete nothing early.
        believed = max(believed, pruning.history_starts or believed)
        self.buffer.unstored.scheduler |= {"pruned_at": now, "believed_time": believed}
        if pruning.runs_deleted:
            before = clock(horizon, self.settings().zone)
            log.info("pruned %s from before %s", counted(pruning.runs_deleted, "run"), before)
        await abandonable(partial(prune_logs, self.workspace, self.reader.store, horizon))

    async def _take_steps(self, steps: Iterator[None]) -> bool:
        """Says whether it came to the end. It gives up if `keep` changes, as when a typo is fixed."""
        keep = self.settings().keep, self.settings().keep_audit
        while True:
            if self.buffer.error or (self.settings().keep, self.settings().keep_audit) != keep:
                return False
            began = time.monotonic()
            try:
                next(steps)
            except StopIteration:
                return True
            await asyncio.sleep(_REST * (time.monotonic() - began))


def prune_logs(workspace: Workspace, store: Location, horizon: Instant) -> None:
    """It goes by what the store lacks, so a crash or a restore leaves no file behind for good."""
    with closing(Reader(store)) as reader:
        logs_folder.prune(workspace.logs, horizon, reader.known_attempts)
