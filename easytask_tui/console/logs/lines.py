"""The words of the logs screen, and how a row of output is drawn."""

from rich.filesize import decimal
from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.detail.sections import outcome
from easytask_tui.console.detail.source import DetailSource
from easytask_tui.console.drawing import rule
from easytask_tui.console.logs.pager import Pager, ScreenLine, matches, text_of
from easytask_tui.console.logs.selection import MERGED, Selection
from easytask_tui.console.look import Look
from easytask_tui.console.shown import shown
from easytask_tui.console.text import fitted, one_line, shortened
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.runners.files import Stream

_TIME_WIDTH, _LABEL_WIDTH = len(" 00:00:00"), len(" err")


def title(source: DetailSource, look: Look, width: int) -> Text:
    run = source.run
    name = Text(f" {shortened(labelled(run.name), max(width - 50, 12))} ", look.strong)
    return Text.assemble(name, look.badge(shown(run)), (f"  run of {run.run_date}", look.muted))


def position(pager: Pager, rows: list[ScreenLine], attempt: Attempt, look: Look) -> Text:
    if pager.is_following:
        return Text("● following ", look.good) if attempt.ending is None else Text("end ", look.muted)
    reached = max((row.line.end for row in rows), default=0)
    return Text(f"{100 * reached // max(pager.file.size, 1)}% ", look.muted)


def streams(selection: Selection, clock: Clock, look: Look, width: int) -> Text:
    if selection.source is None or (attempt := selection.attempt) is None:
        return Text("─" * width, look.faint)
    latest = selection.source.attempts[-1]
    tabs = look.joined(
        _tab(name, pager, look, is_chosen=name == selection.stream)
        for name, pager in selection.pagers.items()
    )
    which = f" attempt {attempt.number} of {latest.number}"
    about = Text.assemble(
        (which, look.strong if attempt is latest else f"bold {look.warning}"),
        (f" {clock.moment(attempt.started_at or attempt.decided_at)} " if width >= 100 else " ", look.muted),
        outcome(attempt, look),
        " ",
    )
    room = min(about.cell_len, max(width - tabs.cell_len - 4, 0))
    return rule(tabs, width - room, look) + fitted(about, room)


def _tab(stream: str, pager: Pager, look: Look, *, is_chosen: bool) -> Text:
    tab = Text.assemble((stream, f"bold underline {look.accent}" if is_chosen else look.muted))
    if stream != MERGED:
        size = decimal(pager.file.size).replace("bytes", "B") if pager.file.size else "empty"
        tab.append(f" {size}", look.muted)
    return tab


def margin_width(selection: Selection) -> int:
    time = _TIME_WIDTH if selection.shows_times else 0
    return time + (_LABEL_WIDTH if _is_labelled(selection) else 0)


def margin(part: ScreenLine, selection: Selection, clock: Clock, look: Look) -> Text:
    line, text = part.line, Text()
    if selection.shows_times:
        time = "" if line.at is None or part.is_continued else f" {clock.local(line.at):%H:%M:%S}"
        text.append(time.ljust(_TIME_WIDTH), look.muted)
    if _is_labelled(selection):
        text.append((" err" if line.stream is Stream.STDERR else "").ljust(_LABEL_WIDTH), look.bad)
    return text


def _is_labelled(selection: Selection) -> bool:
    errors = selection.pagers.get(Stream.STDERR.value)
    return selection.stream == MERGED and bool(errors and errors.file.size)


def row(part: ScreenLine, query: str, found: tuple[int, int] | None, look: Look) -> Text:
    """`found` is the place of the current match."""
    text, is_found = text_of(part.line)[part.first : part.last], False
    for start, end in matches(part, query):
        is_found |= (here := found == (part.line.start, start))
        style = f"bold underline {look.caution}" if here else "reverse"
        text.stylize(style, max(start - part.first, 0), end - part.first)
    gutter = ("▌", look.accent) if is_found else ("↪" if part.is_continued else " ", look.faint)
    return Text.assemble(gutter, text)


def why_empty(selection: Selection) -> str:
    source, attempt = selection.source, selection.attempt
    nothing = "No output" if selection.stream == MERGED else f"Nothing on {selection.stream}"
    if fault := selection.pager and selection.pager.file.fault:
        return f"This cannot be read: {fault}."
    if source is None:
        return "Nothing has started, so there is no output."
    if attempt is None:
        return one_line(f"It has not started: {source.run.reason or 'it is still waiting'}.")
    if attempt.ending is None:
        return f"{nothing} yet."
    return one_line(f"{nothing}." + (f" Result: {attempt.detail}" if attempt.detail else ""))
