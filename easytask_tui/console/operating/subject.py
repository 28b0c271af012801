"""What is under a screen's cursor, or selected."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from easytask_tui.console.operating.draft import EventDraft
from easytask_tui.engine.model.events import OPTIONS, Verb
from easytask_tui.engine.model.rows import Row, Sign
from easytask_tui.store.problems import ProblemRecord


class Subject(NamedTuple):
    """With neither a run nor a date, it means the runs that its rows show."""

    rows: Sequence[Row] = ()
    run_id: int | None = None  # of the one run or task run that was picked, as in history
    run_date: date | None = None  # of a day that has no run to name, as in the forecast
    problem: ProblemRecord | None = None  # the one that was picked, which may have no row

    @property
    def name(self) -> str | None:
        """Of its first row."""
        return self.rows[0].name if self.rows else None

    @property
    def job(self) -> str | None:
        return self.rows[0].job if self.rows else None

    @property
    def is_current(self) -> bool:
        """Whether it is of the run that the grid shows."""
        return not self.run_date and all(self.run_id in (None, row.run_id) for row in self.rows)

    @property
    def awaits_approval(self) -> bool:
        return self.is_current and any(Sign.AWAITS_APPROVAL in row.signs for row in self.rows)

    def undoing(self) -> dict[str, str]:
        """The toggles that are on for every row, each with the label for turning it off."""
        flags = (
            ("freeze", "frozen", "unfreeze"),
            ("disable", "disabled", "enable"),
            ("hold", "held", "release"),
        )
        return {
            action: word
            for action, flag, word in flags
            if self.rows and all(getattr(row, flag) for row in self.rows)
        }

    def draft(self, verb: Verb) -> EventDraft:
        run_ids = {row.name: run_id for row in self.rows if (run_id := self.run_id or row.run_id)}
        is_exact = bool(self.run_id) and "run_id" in OPTIONS[verb]
        draft = EventDraft(verb, [row.name for row in self.rows], run_ids=run_ids, is_exact=is_exact)
        return draft.given(run_date=self.run_date and self.run_date.isoformat())
