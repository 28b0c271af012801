"""The search on the logs screen: the query, the current match, and any search that is running."""

from easytask_tui.console.logs.pager import Pager, ScreenLine
from easytask_tui.console.logs.search import LogSearch
from easytask_tui.service.threads import abandonable


class Finder:
    def __init__(self) -> None:
        self.query = ""
        self.search: LogSearch | None = None  # while it runs
        self._found: tuple[Pager, int] | None = None
        self._verdict = ""

    @property
    def news(self) -> str:
        return f"searching {self.search.progress:.0%}" if self.search else self._verdict

    def ask(self, query: str) -> None:
        self.stop()
        self.query, self._found = query, None

    def stop(self) -> None:
        if self.search:
            self.search.cancel()
        self.search, self._verdict = None, ""

    def place_in(self, pager: Pager) -> tuple[int, int] | None:
        return pager.place_of(self._found[1]) if self._found and self._found[0] is pager else None

    async def find(self, pager: Pager, rows: list[ScreenLine], *, backwards: bool) -> None:
        """Starts from the last match if that is in view, and otherwise from the lines in view."""
        self.stop()
        first, last = (rows[0].line.start, rows[-1].line.end) if rows else (0, 0)
        origin = last if backwards else first
        if self._found and self._found[0] is pager and first <= self._found[1] < last:
            origin = self._found[1] + (not backwards)
        self.search = search = LogSearch(pager.file, self.query, origin, backwards=backwards)
        offset = await abandonable(search.run)
        if search is not self.search:
            return
        self.search = None
        if offset is None:
            self._found, self._verdict = None, "not found"
            return
        self._found = pager, offset
        if search.went_round(offset):
            self._verdict = "from the end again" if backwards else "from the top again"
        await abandonable(lambda: pager.reveal(offset))
