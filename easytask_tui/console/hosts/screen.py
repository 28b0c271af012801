"""The `W` screen: each host, worst first, with the tasks that it runs or keeps waiting."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rich.text import Text

from easytask_tui.console.action import KeyAction, with_ranks
from easytask_tui.console.drawing import rule
from easytask_tui.console.frame.listing import ListScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.hosts import lines
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.table import Cell, SizedTable
from easytask_tui.console.text import one_line
from easytask_tui.engine.model.events import Remedy, Verb
from easytask_tui.service.reading.hosts import Host, HostOrAttempt, identity_of


class HostsScreen(ListScreen[list[Host]]):
    table = lines.TABLE
    least_below = 6

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._hosts: list[Host] = []
        self._lines: list[tuple[Host, HostOrAttempt]] = []

    def prepare_read(self) -> Callable[[], list[Host]]:
        return lambda: self.reads.hosts(self._live.clock.now())

    def use_result(self, found: list[Host]) -> None:
        # When its task ends, the cursor falls back to the host: never to a task that a key was not meant for.
        held = [identity_of(each) for each in self._lines[self.cursor][::-1]] if self._lines else []
        self._hosts, self._lines = found, [(host, entry) for host in found for entry in host.entries()]
        places = {identity_of(entry): place for place, (_, entry) in enumerate(self._lines)}
        self.put_cursor(next((places[each] for each in held if each in places), 0))

    def show_time(self, *, new_minute: bool) -> None:
        self.outdated.set()

    @property
    def count(self) -> int:
        return len(self._lines)

    @property
    def _current(self) -> HostOrAttempt | None:
        return self._lines[self.cursor][1] if self._lines else None

    def subject(self) -> Subject:
        entry = self._current
        if entry is None or isinstance(entry, Host) or (row := self._live.outline.row(entry.name)) is None:
            return Subject()
        return Subject([row], entry.run_id)

    # What is shown

    def why_empty(self) -> str:
        return "There are no hosts."

    def draw_title(self, width: int) -> Text:
        return lines.title(self._hosts, self._live, self._look)

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        return lines.cells_of(self._lines[index][1], self._live, self._look)

    @property
    def is_dimmed(self) -> bool:
        return self._live.is_outdated

    def draw_below(self, width: int, room: int) -> list[Text]:
        host = self._lines[self.cursor][0]
        facts = [
            part for line in lines.in_full(host, self._live, self._look) for part in self.wrapped(line, width)
        ]
        title = rule(Text(one_line(", ".join(host.names)), self._look.strong), width, self._look)
        gap = [Text()] if room > len(facts) + 1 else []
        return [*gap, title, *facts] if facts else []

    def footer_actions(self) -> list[KeyAction]:
        actions, entry = super().footer_actions(), self._current
        if self.subject().rows:
            return [each for each in with_ranks(actions, {"terminate": 2, "mark": 2}) if each.id != "rerun"]
        label = "release host" if isinstance(entry, Host) and entry.holds else "hold host"
        return [
            replace(each, footer=2, label=label) if each.id == "hold" else each
            for each in actions
            if each.id in ("start", "back", "hold", "palette", "help", "quit")
        ]

    # Actions

    async def action_perform(self, name: str) -> None:
        entry = self._current
        if name == "hold" and self._app.can_send and isinstance(entry, Host):
            verb = Verb.RELEASE if entry.holds else Verb.HOLD
            host = next(iter(entry.holds or entry.names))
            await self._app.offer_remedy(Remedy(verb, None, "", {"host": host}))
        else:
            await super().action_perform(name)

    def do_show_in_grid(self) -> None:
        if name := self.subject().name:
            self._app.show_in_grid(name)
