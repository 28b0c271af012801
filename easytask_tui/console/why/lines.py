"""The words of the why screen."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.drawing import Hanging
from easytask_tui.console.look import Look
from easytask_tui.console.shown import Shown, shown_as
from easytask_tui.console.text import fitted, one_line, shortened
from easytask_tui.definitions.names import labelled
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.explain.expressions import Part
from easytask_tui.engine.explain.why import Step, Why
from easytask_tui.engine.model.events import Remedy

_LONGEST_NAME = 44
_FACTS_LINE_UP_BY = 36


def steps_of(why: Why) -> list[Step]:
    return [*why.steps, *why.other_causes]


def label(why: Why, place: int, look: Look) -> Text:
    """The word before a step, so that the chain reads as a sentence."""
    if place >= len(why.steps):
        return Text("also", look.muted)
    return Text("because" if place else "", look.muted)


def state_of(step: Step) -> Shown:
    return shown_as(step.state, step.stale, step.bypassed)


def run_of(step: Step, clock: Clock) -> str:
    at = f" {clock.local(step.scheduled_at):%H:%M}" if step.scheduled_at else ""
    return f"run of {step.run_date}{at}" if step.run_date else ""


def heading(step: Step, look: Look, *, at_cursor: bool, dated: bool) -> Text:
    name = Text(shortened(labelled(step.name), _LONGEST_NAME), look.cursor_name if at_cursor else look.strong)
    words = [
        Text(one_line(step.reason), look.bad if step.state in BAD else ""),
        Text(f"run of {step.run_date}" if dated and step.run_date else "", look.warning),
    ]
    return Hanging(Text.assemble(name, " ", look.badge(state_of(step)), "  "), look.joined(words))


def evidence(step: Step, look: Look) -> Iterator[Text]:
    """Its expression, with each part marked, and then the facts."""
    yield from _expression(step.expression, look)
    facts = list(step.facts)
    if step.exit_code and not step.reason_has_exit_code and step.state is not State.RESTARTING:
        facts.append(f"its last attempt ended with exit {step.exit_code}")
    yield from (Hanging(Text("· ", look.muted), Text(one_line(fact))) for fact in facts)


def _expression(parts: Sequence[Part], look: Look) -> Iterator[Text]:
    marks = {True: ("✓ true", look.good), False: ("✗ false", look.bad), None: ("? waiting", look.warning)}
    texts = ["  " * part.depth + one_line(part.text) for part in parts]
    widest = min(max(map(cell_len, texts), default=0), _FACTS_LINE_UP_BY)
    for place, (part, text) in enumerate(zip(parts, texts, strict=True), 1):
        if part.truth is None and place < len(parts) and parts[place].depth > part.depth:
            yield Text(f"? waiting for {one_line(part.text)}", look.warning)
            continue
        asked = Text(text + " " * (widest - cell_len(text)), "" if part.fact else look.muted)
        fact = Text(f"  {one_line(part.fact)}", look.muted)
        yield Hanging(fitted(Text(*marks[part.truth]), 11), Text.assemble(asked, fact))


def offer(remedy: Remedy, about: str, keys: Sequence[str], look: Look) -> Text:
    """With no keys, as on a read-only console, it only names the fix."""
    target = shortened(labelled(remedy.target or about), _LONGEST_NAME)
    action = Text.assemble((f"{target}: ", look.strong), remedy.words)
    pressed = Text.assemble((" or ", look.muted)).join(Text(key, f"bold {look.accent}") for key in keys)
    return Hanging(Text.assemble(pressed if keys else ("fix", look.muted), (" → ", look.muted)), action)
