"""A line of typed text.

Textual's Input hears its keys a little late. Typed ahead over a slow link, the letters of `/fetch` would
reach the grid, where `f` freezes. The app gives a Prompt each key before it looks at the next.
"""

from collections.abc import Callable

from rich.text import Text
from textual import events

from easytask_tui.console.look import Look
from easytask_tui.console.text import one_line

_LONGEST = 200


class Prompt:
    def __init__(self, sign: str, on_change: Callable[[str], None]) -> None:
        self._sign, self._on_change = sign, on_change
        self.text = ""

    def take(self, event: events.Key | events.Paste) -> bool:
        """Whether the event was typing."""
        if isinstance(event, events.Paste):
            text = self.text + one_line(event.text[:_LONGEST])
        elif event.is_printable and event.character:
            text = self.text + event.character
        elif event.key == "backspace":
            text = self.text[:-1]
        elif event.key == "ctrl+w":
            text = self.text[: self.text.rstrip().rfind(" ") + 1]
        elif event.key == "ctrl+u":
            text = ""
        else:
            return False
        self.text = text[:_LONGEST]
        self._on_change(self.text)
        return True

    def drawn(self, look: Look) -> Text:
        return Text.assemble((self._sign, f"bold {look.accent}"), (self.text, look.strong), (" ", "reverse"))
