"""The words of the header and the banner."""

from collections.abc import Mapping
from pathlib import Path

from rich.text import Text

from easytask_tui.console.keys import key_for
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.text import one_line, shortened
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.model.holds import target_of
from easytask_tui.schedule.series import DAY
from easytask_tui.service.presence import Mode, SchedulerStatus
from easytask_tui.service.server import Place, Server


def status(live: Live, look: Look, width: int, *, read_only: bool, embedded: bool) -> Text:
    parts = [_scheduler(live, look, embedded)]
    if live.presence and live.presence.debug:
        parts.append(Text("debug on", f"bold {look.warning}"))
    if read_only:
        parts.append(Text(" read-only ", look.caution))
    elif live.presence and live.presence.is_alive and not live.presence.debug and live.workspace:
        parts.append(Text("debug off", look.muted))
    rest = Text("  ").join(parts)
    brand = " easytask  " if width - rest.cell_len >= 22 else " "
    place = shortened(_place(live.place), max(width - rest.cell_len - len(brand) - 6, 6))
    return Text.assemble((brand, f"bold {look.accent}"), (place, look.strong), "   ", rest)


def _place(place: Place) -> str:
    if isinstance(place, Server):
        return place.url.partition("://")[2]
    root = place.root
    return str("~" / root.relative_to(Path.home()) if root.is_relative_to(Path.home()) else root)


def _scheduler(live: Live, look: Look, embedded: bool) -> Text:
    presence = live.presence
    if presence is None:
        return Text("○ starting" if embedded else "○ connecting", look.muted)
    if live.is_unconfirmed:
        return Text("○ reconnecting", look.warning)
    if presence.status is SchedulerStatus.STOPPED:
        return Text("○ no scheduler", f"bold {look.bad}")
    if presence.status is SchedulerStatus.UNREACHABLE:
        return Text("○ connection lost", f"bold {look.bad}")
    if presence.status is not SchedulerStatus.OK:
        return Text(f"○ {presence.status}", f"bold {look.bad}")
    if presence.mode is Mode.ONE_SHOT:
        return Text("● one run only", look.warning)
    if embedded:
        return Text("● scheduler here", look.good)
    return Text("● scheduler attached" if live.workspace else "● scheduler connected", look.good)


def banners(live: Live, look: Look, *, can_start: bool, can_send: bool) -> list[Text]:
    """Anything that makes the screen incomplete or out of date, or stops work."""
    presence = live.presence
    alarms = [one_line(live.unreadable)] if live.unreadable else []
    cautions = []
    if presence and presence.status is SchedulerStatus.UNREACHABLE:
        since = f" since {live.clock.moment(presence.since)}" if presence.since else ""
        alarms = [
            f"No connection{since}. This screen is not live. Trying again.",
            one_line(presence.error or ""),
        ]
    elif presence and presence.error:
        alarms = [each for each in alarms if each != one_line(presence.error)]
        alarms.append(
            one_line(presence.error) + (". Nothing starts until it can." if presence.store_error else "")
        )
    elif presence and not presence.is_alive and not live.has_no_workspace:
        since = f" since {live.clock.moment(presence.since)}" if presence.since else ""
        if presence.status is SchedulerStatus.SILENT:
            alarms.append(f"The scheduler is not answering: no sign of life{since}. This screen is not live.")
        else:
            remedy = f" Press {key_for('start')} to start one." if can_start else ""
            alarms.append(f"No scheduler{since}. This screen is not live.{remedy}")
    if presence and presence.mode is Mode.ONE_SHOT:
        cautions.append("This scheduler serves one `easytask run`, and fires no triggers.")
    if presence:
        cautions += _holds(presence.holds)
        cautions += (
            _warning(each, about_alerts=each != presence.broker_trouble) for each in presence.warnings
        )
    if live.file_errors:
        found, key = counted(len(live.file_errors), "error"), key_for("problems")
        cautions.append(f"Files not loaded: {found} (press {key}). The old definitions stay active.")
    return [
        *(Text(line, f"bold {look.alarm}") for line in alarms),
        *(Text(line, look.caution) for line in cautions),
        *(Text(line, look.warning) for line in _unloaded(live, can_send)),
        *(Text(line, look.accent) for line in _recovery(live)),
    ]


def _holds(holds: Mapping[str, str]) -> list[str]:
    """A hold on a target marks its own row."""
    wide = {scope: reason for scope, reason in holds.items() if not target_of(scope)}
    if len(wide) > 2:
        return [f"Held: {one_line(some(sorted(wide)))}."]
    return [_sentence(reason) for reason in wide.values()]


def _warning(words: str, *, about_alerts: bool) -> str:
    """The key comes first, since a long error is cut."""
    return one_line(f"Alerts (press {key_for('alerts')}): {words}") if about_alerts else _sentence(words)


def _sentence(words: str) -> str:
    return one_line(words[:1].upper() + words[1:])


def _unloaded(live: Live, can_send: bool) -> list[str]:
    found = live.on_disk
    kinds = {"changed": found.changed, "added": found.added, "removed": found.removed}
    what = ", ".join(f"{len(names):,} {kind}" for kind, names in kinds.items() if names) or "settings"
    remedy = f" Press {key_for('refresh')} to compare." if can_send else ""
    return [f"* Files differ on disk: {what}.{remedy}"] if found.details else []


def _recovery(live: Live) -> list[str]:
    presence = live.presence
    if not (live.recovery and presence and presence.is_alive):
        return []
    if (since := presence.since or 0) <= live.clock.now() - DAY:
        return []
    return [f"Started {live.clock.moment(since)}: {one_line(live.recovery)} ({key_for('clear')})"]
