"""Commands that began on another scheduler's own machine. The leader follows them by asking that scheduler."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pydantic import TypeAdapter

from easytask_tui.config.settings import Settings
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Launch, Report, Unheard
from easytask_tui.runners.runner import EarlierAttempt, Found
from easytask_tui.service.peers.membership import Topic
from easytask_tui.service.threads import abandonable
from easytask_tui.store.database import StoreError
from easytask_tui.store.postgres.peers import Peers, Silent

_ASK_EVERY, _PATIENCE = 0.3, 15.0
_QUIET_FOR = 3.0  # as while the other one starts again


@dataclass
class AttemptProgress:
    accepted: Accepted | None = None
    began: Began | None = None
    ended: Ended | None = None


TO_STOP = TypeAdapter(list[str])  # the question: the keys of the attempts to stop
PROGRESS = TypeAdapter(dict[str, AttemptProgress])  # the answer, by key


@dataclass
class _FollowedAttempt:
    has_begun: bool
    is_unreachable: bool
    stop_wanted: bool = False


class OtherMachineRunner:
    """A `Runner` that only adopts."""

    def __init__(self, peers: Peers, report: Callable[[Report], None]) -> None:
        self._peers, self._report = peers, report
        self._attempts: defaultdict[str, dict[str, _FollowedAttempt]] = defaultdict(
            dict
        )  # by place, then by key
        self._followers: dict[str, asyncio.Task[None]] = {}

    def configure(self, settings: Settings) -> None:
        """No setting concerns it."""

    def open(self) -> None:
        """It starts asking when it adopts."""

    def close(self) -> None:
        self._attempts.clear()
        while self._followers:
            self._followers.popitem()[1].cancel()

    def serves(self, launch: Launch, stored: EarlierAttempt | None = None) -> bool:
        return stored is not None and stored.elsewhere is not None

    def launch(self, launch: Launch) -> None:
        raise AssertionError("it serves no new attempt")

    def adopt(self, launch: Launch, stored: EarlierAttempt) -> Found:
        place = stored.elsewhere
        assert place
        self._attempts[place][launch.key] = _FollowedAttempt(
            stored.started_at is not None, stored.unreachable
        )
        if place not in self._followers:
            self._followers[place] = asyncio.create_task(self._follow(place))
        return Found.ELSEWHERE

    def stop(self, key: str) -> None:
        for attempts in (each for each in self._attempts.values() if key in each):
            attempts[key].stop_wanted = True

    def forget(self, key: str) -> None:
        """The other scheduler sees in the store that it has ended, and stops what is left."""
        for attempts in self._attempts.values():
            attempts.pop(key, None)

    async def _follow(self, place: str) -> None:
        attempts, heard_at = self._attempts[place], 0.0
        while attempts:
            question = TO_STOP.dump_json([key for key, each in attempts.items() if each.stop_wanted])
            try:
                answer = await abandonable(
                    partial(self._peers.ask, place, Topic.ATTEMPTS, question, _PATIENCE)
                )
            except StoreError as error:
                if isinstance(error, Silent) and time.monotonic() - heard_at > _QUIET_FOR:
                    self._note_silence(attempts)
            else:
                heard_at = time.monotonic()
                for key, progress in PROGRESS.validate_json(answer).items():
                    if key in attempts:
                        self._note(key, attempts[key], progress)
            await asyncio.sleep(_ASK_EVERY)
        del self._followers[place]

    def _note_silence(self, attempts: dict[str, _FollowedAttempt]) -> None:
        for key, attempt in attempts.items():
            if not attempt.is_unreachable:
                attempt.is_unreachable = True
                self._report(Unheard(key, time.time()))

    def _note(self, key: str, attempt: _FollowedAttempt, progress: AttemptProgress) -> None:
        reports: list[Report | None] = [Unheard(key, None)] if attempt.is_unreachable else []
        if not attempt.has_begun and (progress.began or progress.ended):
            reports += progress.accepted, progress.began
        attempt.is_unreachable = False
        if progress.began:
            attempt.has_begun = True
        for report in filter(None, [*reports, progress.ended]):
            self._report(report)
