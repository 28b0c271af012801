"""Beginner mode: a list to tick, which typing filters, and one of four rules."""

from rich.cells import cell_len
from rich.text import Text
from textual import events

from easytask_tui.console.look import Look
from easytask_tui.console.prompt import Prompt, key_of
from easytask_tui.console.text import fitted, one_line, shortened, spread
from easytask_tui.definitions.composing.completion import matching
from easytask_tui.definitions.composing.dependency import Dependency, Ticks

_STEPS = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, "home": -(1 << 30), "end": 1 << 30}


class TickList:
    def __init__(self, dependency: Dependency, ticks: Ticks, look: Look) -> None:
        self._dependency, self._look, self.ticks = dependency, look, ticks
        self._fixed = set(dependency.fixed)
        # Ticked names come first, where they are seen at once, even if they are wrong.
        self._names = list(dict.fromkeys([*dependency.fixed, *ticks.names, *dependency.checker.in_scope]))
        self._filter = Prompt("", self._narrow)
        self._narrow("")

    def _narrow(self, typed: str) -> None:
        self._shown, self._cursor = matching(typed, self._names), 0

    def press(self, event: events.Key | events.Paste) -> bool:
        key = key_of(event)
        if key in _STEPS:
            self._cursor = max(min(self._cursor + _STEPS[key], len(self._shown) - 1), 0)
        elif key in ("left", "right"):
            rules = self._dependency.rules
            place = rules.index(self.ticks.rule) + (1 if key == "right" else -1)
            self.ticks = self.ticks._replace(rule=rules[place % len(rules)])
        elif key in ("space", "enter"):
            self._tick()
        elif key == "ctrl+a":
            self._tick_all()
        else:
            return self._filter.take(event)
        return True

    def _tick(self) -> None:
        """It also ends the filter, so that the next name can be typed straight away."""
        if not self._shown:
            return
        name, ticked = self._shown[self._cursor], self.ticks.names
        if name not in self._fixed:
            names = tuple(each for each in ticked if each != name) if name in ticked else (*ticked, name)
            self.ticks = self.ticks._replace(names=names)
        self._filter.text, self._shown, self._cursor = "", self._names, self._names.index(name)

    def _tick_all(self) -> None:
        """Ticks every shown name that would make no cycle. If all those are ticked already, unticks them."""
        waits = self._dependency.checker.would_make_a_cycle
        free = dict.fromkeys(name for name in self._shown if name not in self._fixed and not waits(name))
        ticked = dict.fromkeys(self.ticks.names)
        names = (
            [name for name in ticked if name not in free] if free.keys() <= ticked.keys() else ticked | free
        )
        self.ticks = self.ticks._replace(names=tuple(names))

    def lines(self, width: int, height: int, blamed: set[str]) -> list[Text]:
        look, room = self._look, max(height - 1, 1)
        ticked = self._fixed.union(self.ticks.names)
        top = max(0, min(self._cursor - room // 2, len(self._shown) - room))
        visible = self._shown[top : top + room]
        name_width = min(max(map(cell_len, visible), default=0), width // 2)
        lines = [self._head(width, len(ticked), is_cut=len(self._shown) > room)]
        for number, name in enumerate(visible, top):
            is_here = number == self._cursor
            ink = look.bad if name in blamed else look.strong if name in ticked else ""
            line = Text.assemble(
                ("▌ " if is_here else "  ", look.accent),
                ("[x] ", f"bold {look.bad if name in blamed else look.good}")
                if name in ticked
                else ("[ ] ", look.muted),
                fitted(Text(shortened(name, name_width), look.cursor_name if is_here else ink), name_width),
                (f"   {self._note(name)}", look.bad if name in blamed else look.muted),
            )
            line = fitted(line, width)
            line.stylize_before(look.cursor_line if is_here else "")
            lines.append(line)
        nothing = "No name matches." if self._names else "There is nothing else that it could depend on."
        return lines if visible else [*lines, Text(f"  {nothing}", look.muted)]

    def _head(self, width: int, ticked: int, *, is_cut: bool) -> Text:
        look = self._look
        asked = self._filter.drawn(look) if self._filter.text else Text("type to filter", look.muted)
        place = f"  ·  {self._cursor + 1:,} of {len(self._shown):,}" if is_cut else ""
        label = "Tasks" if self._dependency.draft.group else "Groups"
        return spread(
            Text.assemble((f"{label:<7}", look.muted), asked),
            Text(f"{ticked:,} ticked{place}", look.muted),
            width,
        )

    def _note(self, name: str) -> str:
        if name in self._fixed:
            return "fixed by " + (
                '"teardown_of" or a "flow"' if self._dependency.is_teardown else 'the group\'s "flow"'
            )
        return note_on(name, self._dependency)


def note_on(name: str, dependency: Dependency) -> str:
    if dependency.checker.would_make_a_cycle(name):
        return "↺ waits for this one"
    peer = dependency.peers.get(name)
    return one_line(peer.values.get("description", "")[:200]) if peer else ""
