"""A box over the screen, with something to read and a few keys to answer with."""

from collections.abc import Awaitable, Callable, Sequence
from typing import ClassVar, NamedTuple

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from easytask_tui.console.look import Look

_FRAME = 8  # lines of border, title, keys and margin


class Choice(NamedTuple):
    keys: str  # none for a mere hint
    shown_keys: str
    label: str
    then: Callable[[], Awaitable[None]] | None = None


CLOSE = Choice("escape,enter,q,question_mark", "esc", "close")


class Dialog(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "slide(-1)", priority=True),
        Binding("down,j", "slide(1)", priority=True),
        Binding("pageup", "slide(-10)", priority=True),
        Binding("pagedown,space", "slide(10)", priority=True),
    ]

    def __init__(
        self, look: Look, title: str, body: RenderableType, choices: Sequence[Choice], id: str | None = None
    ) -> None:
        super().__init__(id=id)
        self._look, self._heading, self._choices = look, title, choices
        self._body = VerticalScroll(Static(body), can_focus=False)
        for number, choice in enumerate(choices):
            if choice.keys:
                self._bindings.bind(choice.keys, f"choose({number})", priority=True)

    def compose(self) -> ComposeResult:
        hints = ((choice.shown_keys, choice.label) for choice in self._choices)
        with Vertical(classes="box"):
            yield Static(Text(self._heading, self._look.strong), classes="heading")
            yield self._body
            yield Static(self._look.keys(*hints, gap=3), classes="keys")

    def on_resize(self) -> None:
        self._body.styles.max_height = max(self.size.height - _FRAME, 1)

    def action_slide(self, lines: int) -> None:
        self._body.scroll_relative(y=lines, animate=False, immediate=True)

    async def action_choose(self, number: int) -> None:
        self.app.pop_screen()
        if then := self._choices[number].then:
            await then()
