"""The command palette: the table of actions, searched by typing."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from easytask_tui.console.action import KeyAction
from easytask_tui.console.drawing import Drawn
from easytask_tui.console.look import Look
from easytask_tui.console.prompt import Prompt
from easytask_tui.console.text import has_every_word, spread


class Palette(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", priority=True),
        Binding("down,tab", "move(1)", priority=True),
        Binding("enter", "choose", priority=True),
        Binding("escape", "app.pop_screen", priority=True),
    ]

    def __init__(
        self, look: Look, actions: Sequence[KeyAction], perform: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__()
        self._look, self._perform = look, perform
        self._actions = self.matches = [action for action in actions if action.palette]
        self._chosen = 0
        self.prompt = Prompt(": ", self._search)
        self._list = Drawn(self._draw, id="commands")

    def compose(self) -> ComposeResult:
        yield Vertical(self._list, classes="box")

    def on_resize(self) -> None:
        self._list.styles.height = min(len(self._actions) + 2, max(self.size.height - 4, 3))

    def _search(self, query: str) -> None:
        typed = " ".join(query.casefold().split())
        found = (
            each
            for each in self._actions
            if has_every_word(f"{each.label} {each.description} {each.also_called}", query)
        )
        self.matches = sorted(
            found, key=lambda each: (not typed or each.also_called != typed, not each.label.startswith(typed))
        )
        self._chosen = 0
        self._list.redraw()

    def _draw(self, width: int) -> list[Text]:
        look = self._look
        lines = [self.prompt.drawn(look), Text.assemble(("─" * width, look.faint))]
        top = max(self._chosen - (self._list.size.height - len(lines)) + 1, 0)
        for number, action in enumerate(self.matches[top:], top):
            chosen = number == self._chosen
            label = Text.assemble(
                ("▌ " if chosen else "  ", look.accent),
                (action.description, look.cursor_name if chosen else ""),
            )
            line = spread(label, Text(f"{''.join(action.shown_keys[:1])} ", f"bold {look.accent}"), width)
            line.stylize_before(look.cursor_line if chosen else "")
            lines.append(line)
        return lines if self.matches else [*lines, Text("  No command matches.", look.muted)]

    def action_move(self, step: int) -> None:
        self._chosen = (self._chosen + step) % max(len(self.matches), 1)
        self._list.redraw()

    async def action_choose(self) -> None:
        self.app.pop_screen()
        if self.matches:
            await self._perform(self.matches[self._chosen].id)
