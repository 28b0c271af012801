"""Messages for the operator, mostly answers. They take lines of their own, and cover nothing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.widgets import Static

from easytask_tui.console.look import Look
from easytask_tui.console.text import one_line

MOST_LINES = 4
_GOOD_NEWS_STAYS = 8
_BAD_NEWS_STAYS = 20


class Notice(NamedTuple):
    message: str
    good: bool = True
    about: str = ""
    holds: Callable[[], object] | None = None  # the notice goes once this is false

    def drawn(self, look: Look) -> Text:
        return Text.assemble(
            ("✓ ", look.good) if self.good else ("✗ ", look.bad),
            (f"{one_line(self.about)}: " if self.about else "", look.strong),
            (one_line(self.message), "" if self.good else look.bad),
        )


class Notices(Static):
    def __init__(self, look: Look) -> None:
        super().__init__(id="notices")
        self._look = look
        self._shown: list[Notice] = []
        self.display = False

    def fits(self, notices: Sequence[Notice]) -> bool:
        width = max(self.app.size.width - 2, 2)  # not the screen's: an answer may come while that opens
        return (
            sum(len(each.drawn(self._look).wrap(self.app.console, width)) for each in notices) <= MOST_LINES
        )

    def add(self, notices: Sequence[Notice]) -> None:
        kept = self._shown[-1:] if self.fits([*self._shown[-1:], *notices]) else []
        self._show([*kept, *notices])
        stay = _GOOD_NEWS_STAYS if all(notice.good for notice in notices) else _BAD_NEWS_STAYS
        self.set_timer(stay, lambda: self._remove(notices))

    def drop_untrue(self) -> None:
        if untrue := [each for each in self._shown if each.holds and not each.holds()]:
            self._remove(untrue)

    def _remove(self, notices: Sequence[Notice]) -> None:
        """By identity, since an equal one may have been added since."""
        self._show([each for each in self._shown if not any(each is notice for notice in notices)])

    def _show(self, notices: list[Notice]) -> None:
        self._shown, self.display = notices, bool(notices)
        self.update(Text("\n").join(each.drawn(self._look) for each in notices))
