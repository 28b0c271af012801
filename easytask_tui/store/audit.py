"""Who did what, and with which command."""

import json
from collections.abc import Iterator, Sequence

from sqlalchemy import ColumnElement, or_, select

from easytask_tui.config.validation.wording import printable
from easytask_tui.definitions.names import NoSuchName, split_item
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.schedule.days import Instant
from easytask_tui.store import columns
from easytask_tui.store.facts import has_text
from easytask_tui.store.reader import EVENTS, Reader
from easytask_tui.store.records import EventRecord
from easytask_tui.store.tables import ATTEMPT, EVENT


def events(
    reader: Reader,
    *,
    since: Instant | None = None,
    until: Instant | None = None,
    actor: str | None = None,
    target: str | None = None,
    limit: int | None = None,
) -> list[EventRecord]:
    """The latest that fit, oldest first. A group stands for its members too, and a member for its items.

    The events of a target include those that changed its definition, or reached it from elsewhere.
    """
    query = EVENTS
    if since is not None:
        query = query.where(EVENT.c.at >= since)
    if until is not None:
        query = query.where(EVENT.c.at <= until)
    if actor is not None:
        query = query.where(EVENT.c.actor == printable(actor))
    if target is not None:
        # Ranges, since LIKE would ignore case.
        parts = (
            (EVENT.c.target > target + mark) & (EVENT.c.target < target + chr(ord(mark) + 1)) for mark in "/["
        )
        query = query.where(or_(EVENT.c.target == target, *parts, *_reaching(target)))
    return [
        EventRecord._make(each)
        for each in reversed(reader.fetch(query.order_by(EVENT.c.id.desc()).limit(limit)))
    ]


def _reaching(target: str) -> Iterator[ColumnElement[bool]]:
    """By the text of the list, in which each name stands between quotes."""
    name = split_item(target)[0]
    job, _, member = name.partition("/")
    whole_job = json.dumps(f"{job}/")
    # Without its closing quote, that also matches each of the job's members.
    texts = [json.dumps(name), whole_job if member else whole_job[:-1]]
    return (has_text(EVENT.c.reached, text) for text in texts)


def full_name(reader: Reader, target: str) -> str:
    """A name that is no longer defined is accepted too, if it has events or runs."""
    try:
        return printable(reader.names().resolve_with_item(target))
    except NoSuchName:
        if events(reader, target=printable(target), limit=1) or reader.runs(printable(target), limit=1):
            return target
        raise


def attempts(reader: Reader, task_run_ids: Sequence[int]) -> list[Attempt]:
    query = select(ATTEMPT).where(ATTEMPT.c.number > 0, ATTEMPT.c.task_run_id.in_(task_run_ids))
    return [columns.to_attempt(stored._mapping) for stored in reader.fetch(query)]
