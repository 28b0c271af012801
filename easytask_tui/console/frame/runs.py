"""The base of a screen whose cursor is on one particular run of a task."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from easytask_tui.console.frame.listing import ListScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.operating.subject import Subject
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.reading.reads import Reads
from easytask_tui.store.past import RunHead

_Found = TypeVar("_Found")


class TaskInRun(NamedTuple):
    name: str
    run: RunHead
    id: int | None  # of the task run, or for a group of the run; None if it had no part in this one


def run_of(reads: Reads, subject: Subject) -> RunHead | None:
    """The run that a subject names, else its current one, else its last."""
    if subject.run_id and (named := reads.head(subject.run_id)):
        return named
    for row in subject.rows[:1]:
        return (reads.head(row.run_id) if row.run_id else None) or reads.last_head(row.job)
    return None


class RunListing(ListScreen[_Found]):
    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self.job = self.opened_on.job
        # These screens have no line for an item, so the cursor starts on its member.
        self.first_name = self.opened_on.rows[0].defined_as if self.opened_on.rows else None

    @property
    def spot(self) -> TaskInRun | None:
        raise NotImplementedError

    def why_empty(self) -> str:
        return (
            f"{self.job} has no run to show." if self.job else "There is no task or group under the cursor."
        )

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        super().show_rows(rows)
        if rows is None or any(row.job == self.job for row in rows):
            self.outdated.set()

    def subject(self) -> Subject:
        if self.is_reading:
            return Subject()
        if (spot := self.spot) is None:
            return self.opened_on._replace(rows=self._rows(self.opened_on.name))
        return Subject(self._rows(spot.name), spot.id or spot.run.id)

    def _rows(self, name: str | None) -> list[Row]:
        """Its row as it is now, unless it has left the grid."""
        return [row] if (row := self._live.outline.row(name)) else []
