"""When a proposed schedule would next fire: in its own zone, and in the console's if that differs."""

from datetime import datetime
from itertools import islice

from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.look import Look
from easytask_tui.console.text import one_line
from easytask_tui.definitions.composing.proposal import Proposal
from easytask_tui.engine.explain.phrases import span

TIMES_SHOWN = 5


def times_to_come(proposal: Proposal, clock: Clock, look: Look) -> list[Text]:
    if proposal.schedule is None:
        return []
    now, lines = clock.now(), []
    for at, skipped_for in islice(proposal.triggers_after(now), TIMES_SHOWN):
        there, here = datetime.fromtimestamp(at, proposal.schedule.days.zone), clock.local(at)
        note = "" if there.utcoffset() == here.utcoffset() else f"{here:%a %H:%M %Z} here"
        line = Text.assemble(
            (f"  {there:%a %Y-%m-%d}  ", look.muted if skipped_for else ""),
            (f"{there:%H:%M:%S}", look.muted if skipped_for else look.strong),
            (f" {there:%Z}".ljust(7) + f"in {span(round(at - now))}".ljust(14), look.muted),
            (f"skipped: {one_line(skipped_for)}", look.warning) if skipped_for else (note, look.muted),
        )
        lines.append(line)
    return lines
