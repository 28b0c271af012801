"""The themes, each for a terminal of 256 colours and for one of 16."""

from dataclasses import replace
from typing import NamedTuple

from textual.theme import BUILTIN_THEMES, Theme

from easytask_tui.console.look import NIGHT, NO_COLOUR, SIXTEEN, Badge, Look, plain, solid
from easytask_tui.console.shown import Success
from easytask_tui.definitions.states import State


def _plain_on_white(colour: str) -> Badge:
    return Badge(f"bold {colour} on #eeeeee", colour, colour)


def _solid_on_white(colour: str) -> Badge:
    return Badge(f"bold #ffffff on {colour}", f"bold {colour}", colour)


DAY = Look(
    theme=Theme(
        name="day",
        dark=False,
        primary="#005faf",
        warning="#875f00",
        error="#d70000",
        foreground="#303030",
        background="#ffffff",
        surface="#eeeeee",
        panel="#eeeeee",
        variables={"scrollbar": "#a8a8a8", "scrollbar-background": "#ffffff"},
    ),
    badges={
        State.IDLE: _plain_on_white("#5f5f00"),
        State.ACTIVE: _plain_on_white("#005f5f"),
        State.TRIGGER: _solid_on_white("#005fd7"),
        State.STARTED: _solid_on_white("#005f87"),
        State.RUNNING: _solid_on_white("#005fd7"),
        State.SUCCESS: _plain_on_white("#005f00"),
        State.FAILED: _solid_on_white("#d70000"),
        State.TERMINATED: _solid_on_white("#000000"),
        State.REJECTED: _solid_on_white("#626262"),
        State.RESTARTING: Badge("bold #121212 on #ffaf5f", "bold #875f00", "#875f00"),
        State.FREEZE: Badge("bold #121212 on #afd7ff", "bold #005f87", "#005f87"),
        State.UNFREEZE: _plain_on_white("#005f87"),
        State.PASSIVE: _plain_on_white("#6c6c6c"),
        State.SKIPPED: _plain_on_white("#870087"),
        State.BLOCKED: _plain_on_white("#870000"),
        Success.STALE: _solid_on_white("#875f00"),
        Success.BYPASSED: _plain_on_white("#005f87"),
    },
    strong="bold #080808",
    muted="#626262",
    faint="#b2b2b2",
    accent="#005faf",
    good="#005f00",
    warning="#875f00",
    bad="#af0000",
    alarm="#ffffff on #af0000",
    caution="#121212 on #ffd787",
    cursor_line="on #e4e4e4",
    cursor_name="bold #000000",
)

# Good is blue and bad is orange or yellow, which red-green colour blindness keeps apart. Running is white.
COLOUR_BLIND = replace(
    NIGHT,
    theme=replace(NIGHT.theme, name="colour-blind", warning="#ffff87", error="#ff8700"),
    badges={
        **NIGHT.badges,
        State.IDLE: plain("#bcbcbc"),
        State.ACTIVE: plain("#d7ffff"),
        State.TRIGGER: solid("#eeeeee"),
        State.STARTED: solid("#eeeeee"),
        State.RUNNING: solid("#eeeeee"),
        State.SUCCESS: plain("#5fafff"),
        State.FAILED: solid("#ff8700"),
        State.REJECTED: solid("#d7af87"),
        State.RESTARTING: solid("#ffff87"),
        State.SKIPPED: plain("#afafd7"),
        State.BLOCKED: plain("#ffaf5f"),
        Success.STALE: solid("#ffd75f"),
        Success.BYPASSED: plain("#d0d0d0"),
    },
    good="#5fafff",
    warning="#ffff87",
    bad="#ffaf00",
    alarm="#121212 on #ff8700",
    caution="#121212 on #ffff87",
)

# On a background that is known to be light, blue can be read and green hardly.
SIXTEEN_BY_DAY = replace(
    SIXTEEN,
    theme=replace(
        BUILTIN_THEMES["ansi-light"],
        name="terminal-day",
        variables=BUILTIN_THEMES["ansi-light"].variables | {"scrollbar-background": "ansi_default"},
    ),
    badges={
        **SIXTEEN.badges,
        State.ACTIVE: Badge("bold blue", "", ""),
        State.SUCCESS: Badge("bold green", "", ""),
        **dict.fromkeys((State.TRIGGER, State.RUNNING), Badge("bright_white on blue", "bold blue", "blue")),
    },
    accent="blue",
    good="",
)

SIXTEEN_COLOUR_BLIND = replace(
    SIXTEEN,
    badges={
        **SIXTEEN.badges,
        State.IDLE: Badge("", "", ""),
        State.ACTIVE: Badge("bold", "", ""),
        State.SUCCESS: Badge("bright_white on blue", "", ""),
        **dict.fromkeys((State.TRIGGER, State.STARTED, State.RUNNING), Badge("black on cyan", "bold", "")),
        State.FAILED: Badge("black on bright_yellow", "bold underline", "bold"),
        State.RESTARTING: Badge("bright_white on magenta", "bold", ""),
        State.SKIPPED: Badge("", "", ""),
        State.BLOCKED: Badge("black on yellow", "bold", "bold"),
        Success.STALE: Badge("bold reverse", "bold", "bold"),
    },
    good="",
    bad="bold",
    alarm="black on bright_yellow",
    caution="reverse",
)


class Looks(NamedTuple):
    rich: Look
    sixteen: Look


THEMES = {
    "dark": Looks(NIGHT, SIXTEEN),
    "light": Looks(DAY, SIXTEEN_BY_DAY),
    "colour-blind": Looks(COLOUR_BLIND, SIXTEEN_COLOUR_BLIND),
}


def look_for(theme: str, colour_system: str | None, *, no_colour: bool) -> Look:
    if no_colour or colour_system is None:
        return NO_COLOUR
    return THEMES[theme].rich if colour_system in ("256", "truecolor") else THEMES[theme].sixteen
