"""The screens that open over the grid, each with its keys.

A screen is imported when it is first opened, so that it costs the first rows nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from easytask_tui.console.action import KeyAction
from easytask_tui.console.frame.full_screen import FullScreen

_ScreenClass: TypeAlias = type[FullScreen]


@dataclass(frozen=True, kw_only=True)
class ScreenEntry:
    load: Callable[[], _ScreenClass]
    opener: KeyAction
    own: Sequence[KeyAction] = ()  # those that it shares with the grid are in `actions.py`

    @property
    def actions(self) -> list[KeyAction]:
        return [replace(self.opener, opens_screen=True), *self.own]


def _problems() -> _ScreenClass:
    from easytask_tui.console.problems.screen import ProblemsScreen

    return ProblemsScreen


PROBLEMS = ScreenEntry(
    load=_problems,
    opener=KeyAction(
        "problems", "exclamation_mark", "problems", "List the problems, and errors in the files"
    ),
    own=[
        KeyAction("problem_open", "enter", "explain", "Explain the problem, and offer a fix", footer=1),
    ],
)


def _why() -> _ScreenClass:
    from easytask_tui.console.why.screen import WhyScreen

    return WhyScreen


WHY = ScreenEntry(
    load=_why,
    opener=KeyAction(
        "why", "w", "why", "Explain its state, down to the root cause", footer=2, also_called="describe"
    ),
    own=[
        KeyAction("why_fix", "enter", "fix", "Apply the fix that is offered", footer=1),
    ],
)


def _logs() -> _ScreenClass:
    from easytask_tui.console.logs.screen import LogsScreen

    return LogsScreen


LOGS = ScreenEntry(
    load=_logs,
    opener=KeyAction("logs", "l", "logs", "Logs: the whole output", footer=3),
    own=[
        KeyAction("logs_search", "slash", "search", "Search the output", footer=1),
        KeyAction("logs_find", "enter", "find", "Find what was typed", palette=False),
        KeyAction("logs_next", "]", "next", "Go to the next match", footer=1),
        KeyAction("logs_previous", "[", "previous", "Go to the previous match", footer=1),
        KeyAction("logs_stream", "tab", "stream", "Both streams, stdout or stderr", footer=2),
        KeyAction("logs_times", "T", "times", "Show or hide the time of each line", footer=4),
        KeyAction("logs_earlier", "left", "earlier", "The attempt before", footer=3),
        KeyAction("logs_later", "right", "later", "The attempt after", footer=3),
        KeyAction("logs_follow", "f,F", "follow", "Follow the output, or stop following", footer=2),
        KeyAction("logs_copy", "y", "copy", "Copy the lines on screen", footer=3),
        KeyAction("logs_copy_all", "Y", "copy all", "Copy the output, up to its last 64 KB"),
    ],
)


def _graph() -> _ScreenClass:
    from easytask_tui.console.graph.screen import GraphScreen

    return GraphScreen


GRAPH = ScreenEntry(
    load=_graph,
    opener=KeyAction("graph", "g", "graph", "The graph of its group", footer=4),
    own=[
        KeyAction("graph_level", "G", "groups", "The graph of groups, or of one group", footer=1),
        KeyAction("graph_enter", "enter", "open", "Open the group, or fold the section", footer=2),
        KeyAction("graph_fold_all", "z", "sections", "Fold or unfold every section", footer=6),
        KeyAction("graph_upstream", "left", "upstream", "Follow an edge upstream", palette=False),
        KeyAction("graph_downstream", "right", "downstream", "Follow an edge downstream", palette=False),
        KeyAction("graph_find", "slash", "find", "Find by name", footer=5),
        KeyAction("graph_in_grid", "o", "in grid", "Show it in the grid", footer=9),
    ],
)


def _timeline() -> _ScreenClass:
    from easytask_tui.console.timeline.screen import TimelineScreen

    return TimelineScreen


TIMELINE = ScreenEntry(
    load=_timeline,
    opener=KeyAction("timeline", "t", "timeline", "A timeline of its run", footer=8),
    own=[
        KeyAction("earlier_run", "left", "earlier", "The run before", footer=1),
        KeyAction("later_run", "right", "later", "The run after", footer=1),
        KeyAction("zoom_in", "plus,equals_sign", "zoom", "Zoom in", footer=3),
        KeyAction("zoom_out", "minus", "out", "Zoom out", footer=4),
        KeyAction("critical_path", "z", "critical", "Only the critical path, or every task", footer=4),
    ],
)


def _history() -> _ScreenClass:
    from easytask_tui.console.history.screen import HistoryScreen

    return HistoryScreen


HISTORY = ScreenEntry(
    load=_history,
    opener=KeyAction("history", "h", "history", "History: past runs", footer=8),
    own=[
        KeyAction("open_run", "enter", "open", "Open that run's timeline", footer=1),
        KeyAction("earlier_runs", "[", "older", "A page of earlier runs", footer=5),
        KeyAction("later_runs", "]", "newer", "A page of later runs", footer=5),
    ],
)


def _runs() -> _ScreenClass:
    from easytask_tui.console.runs.screen import RunsScreen

    return RunsScreen


RUNS = ScreenEntry(load=_runs, opener=KeyAction("runs", "o", "runs", "Runs that are open, or have a problem"))


def _replay() -> _ScreenClass:
    from easytask_tui.console.replay.screen import ReplayScreen

    return ReplayScreen


REPLAY = ScreenEntry(
    load=_replay,
    opener=KeyAction("replay", "P", "replay", "Replay: the grid as it was", footer=12),
    own=[
        KeyAction("replay_back", "left", "earlier", "Back one change", footer=1),
        KeyAction("replay_on", "right", "later", "Forward one change", footer=1),
        KeyAction("replay_row_back", "[", "row earlier", "Back to this row's change before", footer=4),
        KeyAction("replay_row_on", "]", "row later", "Forward to this row's next change", footer=4),
        KeyAction("replay_hour_back", "less_than_sign", "-1h", "Back an hour", footer=3),
        KeyAction("replay_hour_on", "greater_than_sign", "+1h", "Forward an hour", footer=3),
        KeyAction("replay_time", "at", "time", "Go to a time that you type", footer=1),
    ],
)


def _forecast() -> _ScreenClass:
    from easytask_tui.console.forecast.screen import ForecastScreen

    return ForecastScreen


FORECAST = ScreenEntry(
    load=_forecast,
    opener=KeyAction("forecast", "n", "forecast", "What will run next", footer=9),
    own=[
        KeyAction("forecast_further", "right", "further", "Look further ahead", footer=1),
        KeyAction("forecast_nearer", "left", "nearer", "Look less far ahead", footer=1),
        KeyAction(
            "forecast_scope", "tab", "this job", "Only this job and those linked to it, or all", footer=4
        ),
    ],
)


def _wall() -> _ScreenClass:
    from easytask_tui.console.wall.screen import WallScreen

    return WallScreen


WALL = ScreenEntry(
    load=_wall,
    opener=KeyAction("wall", "v", "wall", "The wall: one cell a task", footer=10),
    own=[
        KeyAction("wall_left", "left", "left", "Move left", palette=False),
        KeyAction("wall_right", "right", "right", "Move right", palette=False),
    ],
)


def _hosts() -> _ScreenClass:
    from easytask_tui.console.hosts.screen import HostsScreen

    return HostsScreen


HOSTS = ScreenEntry(load=_hosts, opener=KeyAction("hosts", "W", "hosts", "Hosts and their workers"))


def _alerts() -> _ScreenClass:
    from easytask_tui.console.alerts.screen import AlertsScreen

    return AlertsScreen


ALERTS = ScreenEntry(load=_alerts, opener=KeyAction("alerts", "A", "alerts", "Alerts and their delivery"))


def _events() -> _ScreenClass:
    from easytask_tui.console.audit.screen import AuditScreen

    return AuditScreen


EVENTS = ScreenEntry(
    load=_events, opener=KeyAction("events", "a", "events", "Events: who did what, and when", footer=7)
)

_ALL = (PROBLEMS, WHY, LOGS, GRAPH, TIMELINE, HISTORY, RUNS, REPLAY, FORECAST, WALL, HOSTS, ALERTS, EVENTS)
SCREENS = {entry.opener.id: entry for entry in _ALL}
