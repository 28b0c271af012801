"""A box over the screen, with something to read and a few keys to answer with."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from easytask_tui.console.action import key_names
from easytask_tui.console.look import Look

_FRAME = 8  # lines of border, title, keys and margin
_SLIDES = {"up": -1, "k": -1, "down": 1, "j": 1, "pageup": -10, "pagedown": 10, "space": 10}


class Choice(NamedTuple):
    keys: str  # none for a mere hint
    shown_keys: str  # none if the dialog shows them elsewhere
    label: str
    then: Callable[[], Awaitable[None]] | None = None
    closes: bool = True


CLOSE = Choice("escape,enter,q,question_mark", "esc", "close")


class Dialog(ModalScreen[None], inherit_bindings=False):
    def __init__(
        self, look: Look, title: str, body: RenderableType, choices: Sequence[Choice], id: str | None = None
    ) -> None:
        super().__init__(id=id)
        self._look = look
        self._heading, self._text = Static(classes="heading"), Static()
        self._body = VerticalScroll(self._text, can_focus=False)
        self._form, self._keys = Static(classes="form"), Static(classes="keys")
        self._form_height = 0
        self.show(title, body)
        self.offer(choices)

    def compose(self) -> ComposeResult:
        yield Vertical(self._heading, self._body, self._form, self._keys, classes="box")

    def show(self, title: str, body: RenderableType) -> None:
        self._heading.update(Text(title, self._look.strong))
        self._text.update(body)

    def offer(self, choices: Sequence[Choice], form: Sequence[Text] = ()) -> None:
        """`form` is lines that stay in view however long the body is."""
        self._choices = choices
        hints = ((choice.shown_keys, choice.label) for choice in choices if choice.shown_keys)
        self._keys.update(self._look.keys(*hints, gap=3))
        self._form.update(Text("\n").join(form))
        self._form.display, self._form_height = bool(form), len(form) + bool(form)
        self.on_resize()

    def on_resize(self) -> None:
        self._body.styles.max_height = max(self.app.size.height - _FRAME - self._form_height, 1)

    async def press(self, key: str) -> bool:
        """Returns whether the key was used."""
        if choice := next((each for each in self._choices if key in key_names(each.keys)), None):
            if choice.closes:
                self.app.pop_screen()
            if choice.then:
                await choice.then()
        elif key in _SLIDES:
            self._body.scroll_relative(y=_SLIDES[key], animate=False, immediate=True)
        return choice is not None or key in _SLIDES
