"""The steps from a state to its root cause, with a cursor on one of them."""

from rich.text import Text

from easytask_tui.console.drawing import Drawn, wrap
from easytask_tui.console.look import Look
from easytask_tui.console.text import fitted, spread
from easytask_tui.console.why import lines
from easytask_tui.engine.explain.why import Step, Why

_MARGIN = 10
_ROOT = " root cause "


class Chain(Drawn):
    def __init__(self, look: Look) -> None:
        super().__init__(self._in_view, id="chain")
        self._look = look
        self.why: Why | None = None
        self._place = 0
        self._top: int | None = None  # None while the view goes with the cursor

    @property
    def steps(self) -> list[Step]:
        return lines.steps_of(self.why) if self.why else []

    @property
    def current(self) -> Step | None:
        return self.steps[self._place] if self.why else None

    def take(self, why: Why | None) -> None:
        """The cursor stays on its step. If that step has left the chain, it goes to the root cause."""
        held, self.why = self.current, why
        if why:
            runs = [(step.name, step.run_id) for step in self.steps]
            if held and (held.name, held.run_id) in runs:
                self._place = runs.index((held.name, held.run_id))
            else:
                self._place, self._top = len(why.steps) - 1, None

    def move(self, steps: int) -> None:
        self._place, self._top = max(0, min(self._place + steps, len(self.steps) - 1)), None

    def slide(self, pages: int) -> None:
        self._top = self._first_in_view(self._blocks(self.size.width)) + pages * max(self.size.height - 2, 1)

    def lines_needed(self, width: int) -> int:
        return sum(map(len, self._blocks(width)))

    def _first_in_view(self, blocks: list[list[Text]]) -> int:
        top, height = self._top, self.size.height
        if top is None:
            above = sum(map(len, blocks[: self._place]))
            top = min(above, sum(map(len, blocks[: self._place + 1])) - height)
        return max(0, min(top, sum(map(len, blocks)) - height))

    def _in_view(self, width: int) -> list[Text]:
        blocks = self._blocks(width)
        drawn, top = [line for block in blocks for line in block], self._first_in_view(blocks)
        shown = drawn[top : top + self.size.height]
        for y, sign, hidden in ((0, "↑", top), (-1, "↓", len(drawn) - top - len(shown))):
            if shown and hidden:
                shown[y] = spread(shown[y], Text(f" {sign} {hidden:,} more ", self._look.accent), width)
        return shown

    def _blocks(self, width: int) -> list[list[Text]]:
        why = self.why
        return [self._block(why, place, step, width) for place, step in enumerate(self.steps)] if why else []

    def _block(self, why: Why, place: int, step: Step, width: int) -> list[Text]:
        look, room, at_cursor = self._look, width - _MARGIN - 1, place == self._place
        dated = step.run_date != why.steps[0].run_date
        first, *rest = wrap(self, lines.heading(step, look, at_cursor=at_cursor, dated=dated), room)
        gutter = Text.assemble(("▌ " if at_cursor else "  ", look.accent), lines.label(why, place, look))
        head = Text.assemble(fitted(gutter, _MARGIN), first)
        is_root = place and step is why.root and head.cell_len + len(_ROOT) <= width
        head = spread(head, Text(_ROOT if is_root else "", look.warning), width)
        if at_cursor:
            head.stylize_before(look.cursor_line)
        rest += [part for line in lines.evidence(step, look) for part in wrap(self, line, room - 2)]
        if why.left_out and place == len(why.steps) // 2 - 1:
            rest.append(Text(f"… through {why.left_out:,} more", look.muted))
        rail = Text.assemble(" " * _MARGIN, ("│ " if place < len(why.steps) - 1 else "  ", look.faint))
        return [head, *(Text.assemble(rail, line) for line in rest)]
