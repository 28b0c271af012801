"""The few lines that open a preview, in a question and under `--dry-run`. They stay short however much would run.

Starts 1 task now, and 150 more if it succeeds; 49 more will wait.
180 have run before and run again; 20 had not run, and only follow.
In 3 jobs: feeds 100, ledger 60, risk 40
! Needs approval: ledger/post
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rich.cells import cell_len

from easytask_tui.console.text import one_line, shortened
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.explain.phrases import counted

if TYPE_CHECKING:
    from easytask_tui.engine.simulate.preview import Effect, Preview

_WIDTH = 69  # of a question's text at 80 columns
_TO_RUN = ("starts", "waits", "undecided")


class SummaryLine(NamedTuple):
    words: str
    is_warning: bool = False


def summary_of(found: "Preview") -> list[SummaryLine]:
    """Empty if nothing would start, stop or be left out."""
    steps = [each for each in found.effects if each.does in _TO_RUN and not each.follows_its_wait]
    lines = []
    if stops := sum(each.does == "stops" for each in found.effects):
        lines.append(f"Stops {counted(stops, 'task')} now.")
    if steps:
        lines += [_what_starts(steps), _what_runs_again(steps), _by_job(steps)]
    warnings = (SummaryLine(words, is_warning=True) for words in _warnings(found, steps))
    return [*(SummaryLine(words) for words in lines if words), *warnings]


def _what_starts(steps: Sequence["Effect"]) -> str:
    now = sum(each.does == "starts" and each.at_once for each in steps)
    later = sum(each.does == "starts" and not each.at_once for each in steps)
    waiting = len(steps) - now - later
    if not (now or later):
        return f"Starts nothing yet; {counted(waiting, 'task')} will wait."
    if not now:
        words = f"Starts nothing now, and {counted(later, 'task')} later"
    elif later:
        condition = "it succeeds" if now == 1 else "they succeed"
        words = f"Starts {counted(now, 'task')} now, and {later:,} more if {condition}"
    else:
        words = f"Starts {counted(now, 'task')} now"
    return f"{words}; {waiting:,} more will wait." if waiting else f"{words}."


def _what_runs_again(steps: Sequence["Effect"]) -> str:
    again = sum(each.has_run for each in steps)
    new = len(steps) - again
    if not again:
        return ""
    if not new:
        return (
            "It has run before, and runs again."
            if again == 1
            else f"All {again:,} have run before, and run again."
        )
    reruns = "1 has run before and runs again" if again == 1 else f"{again:,} have run before and run again"
    return f"{reruns}; {new:,} had not run, and only {'follows' if new == 1 else 'follow'}."


def _by_job(steps: Sequence["Effect"]) -> str:
    counts = Counter(each.name.partition("/")[0] for each in steps)
    if len(counts) == 1:
        return ""
    return listed(
        f"In {len(counts):,} jobs: ", [f"{job} {count:,}" for job, count in counts.items()], lines=2
    )


def _warnings(found: "Preview", steps: Sequence["Effect"]) -> Iterator[str]:
    left_out = [name for answer in found.answers if answer.accepted for name in answer.unrepeated]
    left_out += (
        each.name for each in found.effects if each.does == "BLOCKED" and each.has_run and not each.repeatable
    )
    once_only = [each for each in steps if not each.repeatable and each.name not in left_out]
    named = {
        "Needs approval": [each.name for each in steps if each.needs_approval],
        "Not repeatable, so it does not run again": left_out,
        "Not repeatable, and runs again": [each.name for each in once_only if each.has_run],
        "Not repeatable once it has run": [each.name for each in once_only if not each.has_run],
    }
    for words, names in named.items():
        if names:
            yield listed(f"! {words}: ", [labelled(name) for name in dict.fromkeys(names)])
    others = Counter(
        (each.team, each.name.partition("/")[0])
        for each in steps
        if each.team and each.team not in found.own_teams
    )
    if others:
        yield listed(
            "! Of other teams: ", [f"{count:,} in {job} ({team})" for (team, job), count in others.items()]
        )


def listed(lead: str, parts: Sequence[str], lines: int = 1) -> str:
    """As many parts as fit in that many lines, and a count of the rest."""
    room = _WIDTH if lines == 1 else lines * (_WIDTH - 10)  # wrapping wastes the end of a line
    for count in range(min(len(parts), room), 0, -1):
        rest = f" and {len(parts) - count:,} more" if count < len(parts) else ""
        names = one_line(", ".join(parts[:count]))
        if cell_len(lead + names + rest) <= room:
            break
    return lead + shortened(names, room - cell_len(lead + rest)) + rest
