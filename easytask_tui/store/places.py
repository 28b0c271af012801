"""Which scheduler's folder holds an attempt's status and output."""

from sqlalchemy import Connection, exists, select, text, update

from easytask_tui.engine.model.attempts import Ending
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import ATTEMPT, IS_LIVE, RUN, TASK_RUN

_IS_A_LOCAL_COMMAND = ATTEMPT.c.queue.is_(None) & (ATTEMPT.c.cmd != "")
_LIVE = (
    select(ATTEMPT.c.key, ATTEMPT.c.place, TASK_RUN.c.full_name)
    .join(TASK_RUN, ATTEMPT.c.key == TASK_RUN.c.attempt_key)
    .where(text(IS_LIVE), _IS_A_LOCAL_COMMAND)
)


def place_of(reader: Reader, key: str) -> str | None:
    return next((each for (each,) in reader.fetch(select(ATTEMPT.c.place).where(ATTEMPT.c.key == key))), None)


def live_in(reader: Reader, place: str) -> set[str]:
    """The keys of the live commands that began there."""
    return {key for key, *_ in reader.fetch(_LIVE.where(ATTEMPT.c.place == place))}


def live_outside(connection: Connection, place: str) -> dict[str, str]:
    """The place of each, by name."""
    return {name: other for _, other, name in connection.execute(_LIVE.where(ATTEMPT.c.place != place))}


def given_up_in(reader: Reader, place: str) -> list[str]:
    """The keys of the attempts that an operator ended while their machine was silent.

    It reads every attempt, once for each start. A command of any age may still be running, so no date bounds
    the search, and a rerun or a mark takes its task run out of the index of bad states.
    """
    wanted = (
        ATTEMPT.c.place == place,
        ATTEMPT.c.unheard_since.is_not(None),
        ATTEMPT.c.ending == Ending.STOPPED,
    )
    return [key for (key,) in reader.fetch(select(ATTEMPT.c.key).where(_IS_A_LOCAL_COMMAND, *wanted))]


def fill_in(connection: Connection, place: str) -> None:
    """Gives a place to rows that were moved from SQLite, which stores none."""
    connection.execute(update(ATTEMPT).where(ATTEMPT.c.place.is_(None)).values(place=place))
    has_run_a_command = exists().where(
        TASK_RUN.c.run_id == RUN.c.id, ATTEMPT.c.task_run_id == TASK_RUN.c.id, _IS_A_LOCAL_COMMAND
    )
    connection.execute(update(RUN).where(RUN.c.place.is_(None), has_run_a_command).values(place=place))
