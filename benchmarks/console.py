"""The console on a real pseudo-terminal, attached to a real scheduler."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, nullcontext
from itertools import cycle
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

import pyte

from benchmarks.processes import PATIENCE, Terminal, scratch, usage
from benchmarks.product import EASYTASK, FIRST_ROW, define, easytask, idle_groups, serving
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender

CHANGES_A_SECOND = 200
_BATCHES_A_SECOND = 10
_WINDOW = 0.137  # no multiple of it is in step with the console's polling
_WALK = 20  # rows down, and up again


class Keys(NamedTuple):
    median: float  # ms
    slow: float  # ms; one key in twenty is slower
    changes: float  # a second, that the scheduler accepted meanwhile


class Cost(NamedTuple):
    cpu: float  # per cent of a core
    memory: float  # MiB
    sent: float  # bytes a second, to the terminal


class Screen(Terminal):
    """What a terminal would show, and from when."""

    def __init__(self, folder: Path, server: Mapping[str, str] | None = None) -> None:
        """`server` has the variables that name one."""
        self._screen = pyte.Screen(120, 40)
        self._stream = pyte.ByteStream(self._screen)
        command = [EASYTASK] if server else easytask(folder)
        super().__init__(command, {**os.environ, **(server or {}), "XDG_CONFIG_HOME": str(folder)})

    def shown_at(self, *words: str) -> float:
        """When one line first had them all. Bytes are stamped as they come and read later, as that is slow."""
        deadline, found = time.monotonic() + PATIENCE, None
        while found is None:
            assert time.monotonic() < deadline, f"{words} never came"
            for came, chunk in list(self._chunks(_WINDOW)):
                self._stream.feed(chunk)
                if found is None and any(all(word in line for word in words) for line in self._changed()):
                    found = came
        return found

    def _changed(self) -> list[str]:
        screen, dirty = self._screen, list(self._screen.dirty)
        screen.dirty.clear()
        return ["".join(screen.buffer[y][x].data for x in range(screen.columns)) for y in dirty]


@contextmanager
def served(tasks: int) -> Iterator[Path]:
    """A workspace of idle tasks, with its scheduler running."""
    with scratch() as folder:
        define(folder, idle_groups(tasks))
        with serving(folder):
            yield folder


@contextmanager
def _settled(folder: Path) -> Iterator[Screen]:
    with closing(Screen(folder)) as screen:
        screen.shown_at(f" {FIRST_ROW} ")
        screen.press(".")  # it is answered only once every row has been read
        screen.shown_at("no open problems")
        screen.read_for(9)  # for that answer to go
        yield screen


@contextmanager
def _changing(folder: Path) -> Iterator[Callable[[], float]]:
    """Freezes and unfreezes the first 200 tasks, so each row on screen changes every second. Gives the rate."""
    names = [f"idle-{number // 100}/t{number % 100}" for number in range(CHANGES_A_SECOND)]
    batches = [names[start::_BATCHES_A_SECOND] for start in range(_BATCHES_A_SECOND)]
    steps = cycle([(verb, batch) for verb in (Verb.FREEZE_TASK, Verb.UNFREEZE_TASK) for batch in batches])
    sender, done, began = Sender(Workspace(folder), "cli"), threading.Event(), time.monotonic()
    accepted: list[int] = []

    def change() -> None:
        while not done.wait(began + len(accepted) / _BATCHES_A_SECOND - time.monotonic()):
            accepted.append(sum(answer.accepted for answer in sender.send(*next(steps))))

    thread = threading.Thread(target=change)
    thread.start()
    try:
        yield lambda: sum(accepted) / (time.monotonic() - began)
    finally:
        done.set()
        thread.join()
        sender.send(Verb.UNFREEZE_TASK, names)


def first_rows(folder: Path, server: Mapping[str, str] | None = None, launches: int = 7) -> float:
    """Median seconds from launch until the first task is on screen."""

    def launch() -> float:
        with closing(Screen(folder, server)) as screen:
            return screen.shown_at(f" {FIRST_ROW} ") - screen.began

    return median(launch() for _ in range(launches))


def key_to_screen(
    folder: Path, server: Mapping[str, str] | None = None, *, busy: bool, rounds: int = 4
) -> Keys:
    """From writing `j` or `k` until the cursor is drawn on the next row."""
    walk = [*(("j", row) for row in range(1, _WALK + 1)), *(("k", row) for row in reversed(range(_WALK)))]
    with closing(Screen(folder, server)) as screen:
        screen.shown_at(f" {FIRST_ROW} ")
        screen.press(".j")
        screen.shown_at("▌", f" {FIRST_ROW} ")
        delays = []
        with _changing(folder) if busy else nullcontext(float) as rate:
            for key, row in walk * rounds:
                pressed = time.perf_counter()
                screen.press(key)
                delays.append(1000 * (screen.shown_at("▌", f" t{row} ") - pressed))
            return Keys(median(delays), quantiles(delays, n=20)[-1], rate())


def cost(folder: Path, *, busy: bool, seconds: float = 30) -> Cost:
    """Of the console alone, with no key pressed."""
    sent: list[int] = []
    with _settled(folder) as screen, _changing(folder) if busy else nullcontext():
        used = usage([screen.process.pid], seconds, lambda pause: sent.append(screen.read_for(pause)))
    return Cost(*used, sum(sent) / seconds)
