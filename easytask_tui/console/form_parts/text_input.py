"""Typed text with a cursor that moves, and how it is folded to fit."""

import re
from collections.abc import Callable, Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events

from easytask_tui.console.prompt import Prompt

_WORD_BEFORE, _WORD_AFTER = re.compile(r"\w*\W*"), re.compile(r"\W*\w*")
Highlighter = Callable[[Text, int], None]  # styles a part of the text, given where that starts


class TextInput(Prompt):
    def __init__(self, on_change: Callable[[str], None], text: str = "") -> None:
        """`on_change` is also called when the cursor moves."""
        super().__init__("", on_change, text)
        self.cursor = len(text)

    def put(self, text: str) -> None:
        self.text, self.cursor = text, len(text)

    def splice(self, start: int, end: int, text: str) -> None:
        self.text, self.cursor = self.text[:start] + text + self.text[end:], start + len(text)
        self._on_change(self.text)

    def take(self, event: events.Key | events.Paste) -> bool:
        at = self.cursor
        if isinstance(event, events.Paste):
            self.splice(at, at, "\n".join(event.text.splitlines()))
        elif event.is_printable and event.character:
            self.splice(at, at, event.character)
        elif (place := self._place_for(_ERASING.get(event.key, event.key))) is None:
            return False
        elif event.key in _ERASING:
            self.splice(min(at, place), max(at, place), "")
        else:
            self.splice(place, place, "")
        return True

    def _place_for(self, key: str) -> int | None:
        text, at = self.text, self.cursor
        match key:
            case "left" | "right":
                return max(at - 1, 0) if key == "left" else min(at + 1, len(text))
            case "home" | "ctrl+a":
                return 0
            case "end" | "ctrl+e":
                return len(text)
            case "ctrl+left":
                return at - _length(_WORD_BEFORE.match(text[:at][::-1]))
            case "ctrl+right":
                return at + _length(_WORD_AFTER.match(text, at))
        return None

    def folded(
        self,
        width: int,
        height: int,
        paint: Highlighter,
        *,
        has_cursor: bool = True,
        marks: Sequence[tuple[int, int]] = (),
    ) -> Iterator[tuple[Text, str]]:
        """The lines round the cursor, each with the row of carets that would point at `marks` in it."""
        text = _visible(self.text) + " "
        folds = list(_folds(text, max(width, 2)))
        here = next(number for number, (_, end) in enumerate(folds) if self.cursor < end) if has_cursor else 0
        top = max(0, min(here - height // 2, len(folds) - height))
        for number, (start, end) in enumerate(folds[top : top + height], top):
            line = Text(text[start:end])
            paint(line, start)
            if has_cursor and number == here:
                line.stylize("reverse", self.cursor - start, self.cursor - start + 1)
            elif number == top and top > 0:  # lines are hidden above
                line.rstrip()
                line = Text.assemble("…", line[1:])
            elif number == top + height - 1 and number < len(folds) - 1:  # or below
                line.rstrip()
                line = Text.assemble(line[:-1], "…")
            marked = {at for first, last in marks for at in range(max(first, start), min(last, end))}
            carets = "".join(("^" if at in marked else " ") * cell_len(text[at]) for at in range(start, end))
            yield line, carets.rstrip()


_ERASING = {"backspace": "left", "delete": "right", "ctrl+w": "ctrl+left", "ctrl+u": "home", "ctrl+k": "end"}


def _length(match: re.Match[str] | None) -> int:
    return len(match[0]) if match else 0


def _visible(text: str) -> str:
    """Replaces each unprintable character with exactly one, so that positions stay the same."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else "↵" if each == "\n" else "�" for each in text)


def _folds(text: str, width: int) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = min(start + width, len(text))
        while cell_len(text[start:end]) > width:
            end -= 1
        if end < len(text):
            end = text.rfind(" ", (start + end) // 2, end) + 1 or end
        yield start, end
        start = end
