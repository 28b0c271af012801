"""The real engine and a real store on a virtual clock, with a rule in place of each command."""

import heapq
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Source
from easytask_tui.definitions.loader import load_documents
from easytask_tui.definitions.states import State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Launch
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.events import Event, Verb
from easytask_tui.engine.model.policy import Policy
from easytask_tui.store.archive import Archive
from easytask_tui.store.reader import Reader
from easytask_tui.store.writer import Extras, Writer

SETTINGS = Settings(timezone="UTC")


class Driver:
    """`takes` and `exit_code` are given a task's full name."""

    def __init__(
        self,
        database: Path,
        documents: Sequence[dict[str, Any]],
        now: float,
        takes: Callable[[str], float] = lambda _: 0.5,
        exit_code: Callable[[str], int] = lambda _: 0,
    ) -> None:
        self.now, self._takes, self._exit_code = now, takes, exit_code
        self.launched: Counter[str] = Counter()
        self._endings: list[tuple[float, int, Ended]] = []
        self._order = count()
        loaded = load_documents([(Source("jobs/jobs.json", 1), each) for each in documents], SETTINGS)
        assert loaded.catalogue, loaded.problems
        self._writer = Writer(database, "")
        scheduler = {"started_at": now, "settings": SETTINGS.model_dump(mode="json")}
        extras = Extras(definitions=list(loaded.catalogue.jobs.values()), scheduler=scheduler)
        self._writer.commit(Changes(), extras, now)
        self.reader = Reader(database)
        archive = Archive(self.reader, SETTINGS)
        archive.know(loaded.catalogue.jobs)
        self._engine: Engine = archive.engine(Policy.of(SETTINGS), now, is_a_copy=False)
        self._engine.load(loaded.catalogue, now)
        self._commit()

    def close(self) -> None:
        self.reader.close()
        self._writer.close()

    def send(self, verb: Verb, targets: Iterable[str], **options: Any) -> None:
        """As one request would: an event for each target, then one commit."""
        for target in targets:
            answer = self._engine.submit(Event.of(verb, actor="bench", target=target, **options), self.now)
            assert answer.accepted, answer.reason
        self._commit()

    def play(self, seconds: float) -> None:
        end = self.now + seconds
        while (moment := self._next_moment()) <= end:
            self.now, ended = max(moment, self.now), []
            while self._endings and self._endings[0][0] <= moment:
                ended.append(heapq.heappop(self._endings)[2])
            self._engine.step(ended, self.now)
            if self._engine.changes.instructions:  # as in the scheduler, other changes can share a commit
                self._commit()
        self.now = end
        self._commit()

    def states(self) -> dict[str, State]:
        """As stored."""
        return {row.name: row.state for row in self.reader.rows()}

    def _next_moment(self) -> float:
        due = self._engine.next_due()
        return min(
            float("inf") if due is None else due, self._endings[0][0] if self._endings else float("inf")
        )

    def _commit(self) -> None:
        self._writer.commit(self._engine.changes, Extras(), self.now)
        changes = self._engine.take_stored_changes()
        for launch in (each for each in changes.instructions if isinstance(each, Launch)):
            name = launch.full_name
            self.launched[name] += 1
            self._engine.apply_reports(
                [Accepted(launch.key, "here"), Began(launch.key, self.now, 1)], self.now
            )
            ended = Ended(launch.key, self.now + self._takes(name), Ending.EXITED, self._exit_code(name))
            heapq.heappush(self._endings, (ended.at, next(self._order), ended))
