"""What each colour is for, and the usual ones. Only this and `themes` name a colour."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from rich.text import Text
from textual.theme import BUILTIN_THEMES, Theme

from easytask_tui.console.shown import BY_LETTER, Shown, Success
from easytask_tui.definitions.states import BAD, LIVE, State


class Badge(NamedTuple):
    letter: str
    word: str
    ink: str  # for text that is about the state


@dataclass(frozen=True)
class Look:
    """Rich styles, by what they are for."""

    theme: Theme
    badges: Mapping[Shown, Badge]
    strong: str
    muted: str
    faint: str
    accent: str
    good: str
    warning: str
    bad: str
    alarm: str  # a band across the screen
    caution: str
    cursor_line: str
    cursor_name: str

    def badge(self, state: Shown) -> Text:
        styles = self.badges[state]
        return Text.assemble((f" {state.value} ", styles.letter), (f" {state.name}", styles.word))

    def ink(self, state: Shown) -> str:
        return self.badges[state].ink

    def joined(self, parts: Iterable[Text | str]) -> Text:
        """`one · two`. Empty parts are left out."""
        return Text.assemble((" · ", self.faint)).join(Text.assemble(part) for part in parts if part)

    def keys(self, *hints: tuple[str, str], gap: int = 2) -> Text:
        """`r run  f freeze`"""
        pairs = (
            Text.assemble((key, f"bold {self.accent}"), (f" {label}", self.muted)) for key, label in hints
        )
        return Text(" " * gap).join(pairs)


def plain(colour: str) -> Badge:
    return Badge(f"bold {colour} on #303030", colour, colour)


def solid(colour: str) -> Badge:
    return Badge(f"bold #121212 on {colour}", f"bold {colour}", colour)


# It paints its own background, so a light terminal changes nothing. Each colour is one of the 256 that SSH
# leaves us, so none is rounded. Only failed and running states get a solid badge, so that they stand out.
NIGHT = Look(
    theme=Theme(
        name="night",
        primary="#5fafff",
        warning="#ffaf5f",
        error="#ff5f5f",
        foreground="#d0d0d0",
        background="#1c1c1c",
        surface="#262626",
        panel="#262626",
        variables={"scrollbar": "#585858", "scrollbar-background": "#1c1c1c"},
    ),
    badges={
        State.IDLE: plain("#d7d787"),
        State.ACTIVE: plain("#87d7af"),
        State.TRIGGER: solid("#5fafff"),
        State.STARTED: solid("#5fd7d7"),
        State.RUNNING: solid("#5fafff"),
        State.SUCCESS: plain("#87d787"),
        State.FAILED: solid("#ff5f5f"),
        State.TERMINATED: Badge("bold #ffffff on #000000", "bold #eeeeee", "#eeeeee"),
        State.REJECTED: solid("#b2b2b2"),
        State.RESTARTING: solid("#ffaf5f"),
        State.FREEZE: solid("#afd7ff"),
        State.UNFREEZE: plain("#afd7ff"),
        State.PASSIVE: plain("#9e9e9e"),
        State.SKIPPED: plain("#af87d7"),
        State.BLOCKED: plain("#d78787"),
        Success.STALE: solid("#d7af5f"),
        Success.BYPASSED: plain("#87afd7"),
    },
    strong="bold #eeeeee",
    muted="#949494",
    faint="#585858",
    accent="#87afd7",
    good="#87d787",
    warning="#ffaf5f",
    bad="#ff8787",
    alarm="#ffffff on #870000",
    caution="#121212 on #d7af5f",
    cursor_line="on #3a3a3a",
    cursor_name="bold #ffffff",
)

_ANSI = replace(
    BUILTIN_THEMES["ansi-dark"],
    name="terminal",
    variables=BUILTIN_THEMES["ansi-dark"].variables | {"scrollbar-background": "ansi_default"},
)

# The terminal's own colours, on a background that may be light. Yellow and cyan text vanish on white, and
# blue on black, so those colours stand behind the letter and the word stays plain.
SIXTEEN = Look(
    theme=_ANSI,
    badges={
        State.IDLE: Badge("black on yellow", "", ""),
        State.ACTIVE: Badge("bold green", "", ""),
        State.TRIGGER: Badge("bright_white on blue", "bold", ""),
        State.STARTED: Badge("black on cyan", "bold", ""),
        State.RUNNING: Badge("bright_white on blue", "bold", ""),
        State.SUCCESS: Badge("bold green", "green", "green"),
        State.FAILED: Badge("bright_white on red", "bold red", "red"),
        State.TERMINATED: Badge("bright_white on black", "bold", "bold"),
        State.REJECTED: Badge("black on white", "bold", "bold"),
        State.RESTARTING: Badge("black on bright_yellow", "bold", ""),
        State.FREEZE: Badge("black on bright_cyan", "", ""),
        State.UNFREEZE: Badge("black on bright_cyan", "", ""),
        State.PASSIVE: Badge("dim", "dim", "dim"),
        State.SKIPPED: Badge("magenta", "magenta", "magenta"),
        State.BLOCKED: Badge("red", "red", "red"),
        Success.STALE: Badge("black on bright_yellow", "bold", "bold"),
        Success.BYPASSED: Badge("bold", "", ""),
    },
    strong="bold",
    muted="",
    faint="dim",
    accent="",
    good="green",
    warning="bold",
    bad="red",
    alarm="bright_white on red",
    caution="black on yellow",
    cursor_line="",
    cursor_name="bold reverse",
)


def _without_colour(state: Shown) -> Badge:
    if state in BAD or state is Success.STALE:
        return Badge("bold reverse", "bold", "bold")
    return Badge("bold", "bold", "") if state in LIVE else Badge("", "", "")


NO_COLOUR = Look(
    theme=_ANSI,
    badges={state: _without_colour(state) for state in BY_LETTER.values()},
    strong="bold",
    muted="",
    faint="dim",
    accent="",
    good="",
    warning="bold",
    bad="bold",
    alarm="reverse",
    caution="reverse",
    cursor_line="",
    cursor_name="bold reverse",
)
