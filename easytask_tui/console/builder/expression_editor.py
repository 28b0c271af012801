"""Advanced mode: the expression as text, with what could come next under it."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text
from textual import events

from easytask_tui.console.builder.tick_list import note_on
from easytask_tui.console.form_parts.conditions import highlighter
from easytask_tui.console.form_parts.text_input import TextInput
from easytask_tui.console.look import Look
from easytask_tui.console.prompt import key_of
from easytask_tui.console.text import fitted, shortened
from easytask_tui.definitions.composing.completion import completions
from easytask_tui.definitions.composing.dependency import Dependency
from easytask_tui.definitions.states import State

_INDENT = "  "


class ExpressionEditor:
    def __init__(self, dependency: Dependency, text: str, look: Look) -> None:
        self._dependency, self._look = dependency, look
        checker = dependency.checker
        self._names = sorted(checker.in_scope, key=checker.would_make_a_cycle)
        self.entry = TextInput(self._suggest, text)
        self._suggest(text)

    def _suggest(self, text: str) -> None:
        self._offers, self._chosen = completions(text, self.entry.cursor, self._names), 0

    def press(self, event: events.Key | events.Paste) -> bool:
        key = key_of(event)
        if key not in ("up", "down", "tab", "enter"):
            return self.entry.take(event)
        if self._offers and key in ("up", "down"):
            self._chosen = (self._chosen + (1 if key == "down" else -1)) % len(self._offers)
        elif self._offers:
            word, start, end, text = self._offers[self._chosen]
            # Enter after a whole expression is a habit, and must not add an "and" to it.
            if key == "tab" or word in self._dependency.peers:
                self.entry.splice(start, end, text)
        return True

    def lines(self, width: int, height: int, faults: Sequence[tuple[int, int]]) -> list[Text]:
        look, lines = self._look, []
        paint = highlighter(self.entry.text, look, faults)
        for line, carets in self.entry.folded(width - 2, max(height // 3, 1), paint, marks=faults):
            lines.append(Text.assemble(("┃ ", look.accent), line))
            if carets:
                lines.append(Text(_INDENT + carets, f"bold {look.bad}"))
        if lines[-1].plain.startswith("┃"):
            lines.append(Text())  # where carets would go, so that the list below keeps still
        room = max(height - len(lines) - 2, 1)
        offers = self._offered(width, room)
        return [*lines, *offers, *[Text()] * (room - len(offers) + 1), self._legend()]

    def _offered(self, width: int, room: int) -> list[Text]:
        look, dependency = self._look, self._dependency
        top = max(0, min(self._chosen - room // 2, len(self._offers) - room))
        visible = [offer.word for offer in self._offers[top : top + room]]
        name_width = min(max(map(cell_len, visible), default=0), width // 2)
        lines = []
        for number, word in enumerate(visible, top):
            is_here = number == self._chosen
            line = Text.assemble(
                ("  ▸ " if is_here else "    ", look.accent),
                fitted(Text(shortened(word, name_width), look.cursor_name if is_here else ""), name_width),
                (f"   {note_on(word, dependency)}", look.muted),
            )
            lines.append(line)
        if len(self._offers) > room:
            count = Text(f" {self._chosen + 1:,} of {len(self._offers):,}", look.muted)
            lines[0] = Text.assemble(fitted(lines[0], width - count.cell_len), count)
        return lines

    def _legend(self) -> Text:
        look = self._look
        pairs = [
            Text.assemble((f"{letter}:", f"bold {look.ink(State(letter))}"), (word, look.muted))
            for letter, word in zip(
                "SFTEK", ("success", "failed", "terminated", "rejected", "skipped"), strict=True
            )
        ]
        if self._dependency.draft.group:
            pairs.append(Text.assemble(("V:", f"bold {look.warning}"), ("task.key > 10", look.muted)))
        return Text("  ").join(pairs)
