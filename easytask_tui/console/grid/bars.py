"""The lines above and below the grid: status, counts, the banner and the footer."""

from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from easytask_tui.console.actions import BY_ID, Action
from easytask_tui.console.live import Live
from easytask_tui.console.look import BY_URGENCY, Look
from easytask_tui.console.text import one_line, shortened
from easytask_tui.engine.wording import counted
from easytask_tui.service.presence import Mode, Status


def status(live: Live, look: Look, width: int, *, read_only: bool, embedded: bool) -> Text:
    parts = [_scheduler(live, look, embedded)]
    if live.presence and live.presence.debug:
        parts.append(Text("debug on", f"bold {look.warning}"))
    if read_only:
        parts.append(Text(" read-only ", look.caution))
    elif live.presence and live.presence.is_alive and not live.presence.debug:
        parts.append(Text("debug off", look.muted))
    rest = Text("  ").join(parts)
    brand = " easytask  " if width - rest.cell_len >= 22 else " "
    place = shortened(_place(live.workspace.root), max(width - rest.cell_len - len(brand) - 6, 6))
    return Text.assemble((brand, f"bold {look.accent}"), (place, look.strong), "   ", rest)


def _place(root: Path) -> str:
    return str("~" / root.relative_to(Path.home()) if root.is_relative_to(Path.home()) else root)


def _scheduler(live: Live, look: Look, embedded: bool) -> Text:
    presence = live.presence
    if presence is None:
        return Text("○ starting" if embedded else "○ connecting", look.muted)
    if presence.status is Status.STOPPED:
        return Text("○ no scheduler", f"bold {look.bad}")
    if presence.status is not Status.OK:
        return Text(f"○ {presence.status}", f"bold {look.bad}")
    if presence.mode is Mode.ONE_SHOT:
        return Text("● one run only", look.warning)
    return Text(f"● scheduler {'here' if embedded else 'attached'}", look.good)


def counts(live: Live, look: Look, width: int) -> Text:
    """Of tasks, worst first. When room is short, the calmest states give up their word for their letter."""
    present = [(state, live.outline.counts[state]) for state in BY_URGENCY if live.outline.counts[state]]
    for worded in range(len(present), -1, -1):
        line = Text(" ") + Text("   " if worded == len(present) else "  ").join(
            Text.assemble(
                (f"{count:,} ", look.strong),
                (state.name if rank < worded else state.value, look.badges[state].word),
            )
            for rank, (state, count) in enumerate(present)
        )
        if line.cell_len <= width:
            break
    if live.is_stale:
        line.stylize("dim")
    return line


def banners(live: Live, look: Look, *, can_start: bool) -> list[Text]:
    """Whatever makes the grid less than the whole, present truth."""
    presence = live.presence
    alarms = [one_line(live.unreadable)] if live.unreadable else []
    cautions = []
    if presence and presence.error:
        alarms.append(
            one_line(presence.error) + (". Nothing starts until it can." if presence.is_alive else "")
        )
    elif presence and not presence.is_alive and live.workspace.exists:
        since = f" since {live.clock.moment(presence.since)}" if presence.since else ""
        if presence.status is Status.SILENT:
            alarms.append(f"The scheduler is not answering: no sign of life{since}. This screen is not live.")
        else:
            remedy = f" Press {BY_ID['start'].shown_keys[0]} to start one." if can_start else ""
            alarms.append(f"No scheduler{since}. This screen is not live.{remedy}")
    if presence and presence.mode is Mode.ONE_SHOT:
        cautions.append("This scheduler serves one `easytask run`, and fires no triggers.")
    if presence and presence.problems:
        found, key = counted(len(presence.problems), "problem"), BY_ID["problems"].shown_keys[0]
        cautions.append(f"Files not loaded: {found} (press {key}). The earlier definitions are in force.")
    return [Text(line, f"bold {look.alarm}") for line in alarms] + [
        Text(line, look.caution) for line in cautions
    ]


def footer(live: Live, look: Look, actions: Sequence[Action], width: int) -> Text:
    outline = live.outline
    line = Text(" ")
    if outline.query:
        line.append(f"/{shortened(outline.query, 16)}  ", f"bold {look.warning}")
    if outline.selected:
        line.append(f"● {len(outline.selected):,} selected  ", f"bold {look.warning}")
    targets = outline.targets()
    labels = {"freeze": "unfreeze"} if targets and all(row.frozen for row in targets) else {}
    shown = [action for action in actions if action.footer and (outline.total or action.footer == 1)]
    clear = [BY_ID["clear"]] if outline.query or outline.selected else []
    while True:
        keys = look.keys(*((each.shown_keys[0], labels.get(each.id, each.label)) for each in clear + shown))
        if line.cell_len + keys.cell_len <= width or not shown:
            return line + keys
        shown.remove(max(reversed(shown), key=lambda each: each.footer))
