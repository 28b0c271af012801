"""A line of typed text.

Textual's Input gets its keys a little late. Typed ahead over a slow link, the letters of `/fetch` would
reach the grid, where `f` freezes. The app gives a Prompt each key before it looks at the next.
"""

from collections.abc import Callable

from rich.text import Text
from textual import events

from easytask_tui.config.validation.wording import printable
from easytask_tui.console.look import Look


def key_of(event: events.Key | events.Paste) -> str:
    return event.key if isinstance(event, events.Key) else ""


class Prompt:
    def __init__(
        self, sign: str, on_change: Callable[[str], None], text: str = "", longest: int = 200
    ) -> None:
        self._sign, self._on_change, self._longest = sign, on_change, longest
        self.text = text

    def take(self, event: events.Key | events.Paste) -> bool:
        """Whether the event was typing."""
        if isinstance(event, events.Paste):
            # Line breaks are kept, because joining the lines of a command would change what it does.
            text = self.text + "\n".join(event.text[: self._longest].splitlines())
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
        self.text = text[: self._longest]
        self._on_change(self.text)
        return True

    def drawn(self, look: Look) -> Text:
        return Text.assemble(
            (self._sign, f"bold {look.accent}"), (printable(self.text), look.strong), (" ", "reverse")
        )
