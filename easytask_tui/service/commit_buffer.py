"""What is waiting to be stored, the audit trail among it, and why it cannot be."""

import time
from collections.abc import Sequence

from easytask_tui.engine.model.changes import Changes
from easytask_tui.service.log import log
from easytask_tui.store.database import StoreAway, StoreError, StoreLost
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import EventRecord
from easytask_tui.store.writer import Extras, Writer


class CommitBuffer:
    def __init__(self, writer: Writer, reader: Reader, owner: str) -> None:
        self.unstored = Extras()
        self.error: str | None = None  # why nothing can be stored
        self._writer, self._reader, self._owner = writer, reader, owner

    def record(self, record: EventRecord) -> int:
        """Adds to the audit trail with the next commit, and returns the event's id."""
        self._writer.last_event_id += 1
        self.unstored.events.append(record._replace(id=self._writer.last_event_id))
        return self._writer.last_event_id

    def record_admin(
        self,
        event: str,
        reason: str,
        actor: str | None = None,
        differences: Sequence[str] = (),
        reached: Sequence[str] = (),
    ) -> None:
        record = EventRecord(0, event, None, actor or self._owner, "scheduler", time.time(), True, reason)
        self.record(record._replace(differences=differences, reached=reached))
        log.info("%s: %s", event, reason)

    def events_with_key(self, actor: str, key: str) -> list[EventRecord]:
        unstored = (each for each in self.unstored.events if (each.actor, each.key) == (actor, key))
        return [*self._reader.events_with_key(actor, key), *unstored]

    def commit(self, changes: Changes) -> bool:
        """Says whether it could. If not, everything is kept for the next try."""
        try:
            self._writer.commit(changes, self.unstored, time.time())
        except (StoreAway, StoreLost):
            raise  # it may have been stored, so it cannot be tried again
        except StoreError as error:
            if self.error is None:
                log.error("%s; nothing will start until it can be written", error)
            self.error = str(error)
            return False
        if self.error:
            log.info("the store can be written again")
        self.error, self.unstored = None, Extras()
        return True
