"""Drawing a condition: its text in colour, and its meaning in words."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter

from rich.text import Text

from easytask_tui.config.validation.wording import printable
from easytask_tui.console.drawing import Hanging
from easytask_tui.console.form_parts.text_input import Highlighter
from easytask_tui.console.look import Look
from easytask_tui.definitions.composing.english import in_english
from easytask_tui.definitions.composing.tokens import tokens
from easytask_tui.definitions.expression import Expression
from easytask_tui.definitions.states import State


def highlighter(text: str, look: Look, faults: Sequence[tuple[int, int]] = ()) -> Highlighter:
    inks = {"name": look.strong, "operator": look.accent, "bracket": look.muted, "literal": look.good}
    found = tokens(text)

    def paint(line: Text, offset: int) -> None:
        def within(style: str, start: int, end: int) -> None:
            line.stylize(style, max(start - offset, 0), end - offset)

        first = bisect_right(found, offset, key=attrgetter("end"))
        for kind, start, end in found[
            first : bisect_left(found, offset + len(line), key=attrgetter("start"))
        ]:
            within(_letter_ink(text[start], look) if kind == "letter" else inks.get(kind, ""), start, end)
        for start, end in faults:
            if offset < end:
                within(f"{look.bad} underline", start, end)

    return paint


def _letter_ink(letter: str, look: Look) -> str:
    with suppress(ValueError):
        return f"bold {look.ink(State(letter.upper()))}"
    return f"bold {look.warning}" if letter in "Vv" else ""


def meaning(lead: str, condition: Expression, look: Look) -> list[Text]:
    """`lead` is the words before it, such as "Starts when"."""
    first, *rest = in_english(condition)
    lines = [Text(f"{lead} {printable(first.words)}{'' if rest else '.'}")]
    return lines + [
        Hanging(Text(f"{'  ' * (depth - 1)}• ", look.muted), Text(printable(words))) for depth, words in rest
    ]
