"""Messages for the operator, mostly answers. They take lines of their own, and cover nothing."""

from collections.abc import Sequence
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
        self._shown: list[Text] = []
        self.display = False

    def fits(self, lines: Sequence[Text]) -> bool:
        width = max(self.screen.size.width - 2, 2)
        return sum(len(line.wrap(self.app.console, width)) for line in lines) <= MOST_LINES

    def add(self, notices: Sequence[Notice]) -> None:
        lines = [notice.drawn(self._look) for notice in notices]
        kept = self._shown[-1:] if self.fits([*self._shown[-1:], *lines]) else []
        self._show([*kept, *lines])
        stay = _GOOD_NEWS_STAYS if all(notice.good for notice in notices) else _BAD_NEWS_STAYS
        self.set_timer(stay, lambda: self._remove(lines))

    def _remove(self, lines: Sequence[Text]) -> None:
        self._show([each for each in self._shown if not any(each is line for line in lines)])

    def _show(self, lines: list[Text]) -> None:
        self._shown, self.display = lines, bool(lines)
        self.update(Text("\n").join(lines))
