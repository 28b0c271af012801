"""The one process on a host that looks for the files of all sensors and triggers.

A supervisor prepares a watch as it would a command, so that users, profiles and variables mean the same, and
then hands it over by writing it into a folder. If no watcher is there, it becomes the watcher. From then on the
watcher is the attempt's supervisor: it outlives the scheduler, and ends when it has nothing left to watch.

Each `run_as_user` has a watcher of its own. Looking is done in threads, so that a file system that does not
answer stops only what is on it.
"""

from __future__ import annotations

import errno
import fcntl
import json
import os
import select
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from easytask_tui.config.file_syntax import BadPattern, alternatives
from easytask_tui.runners import file_patterns, processes, status
from easytask_tui.runners.account import Account
from easytask_tui.runners.environment import Environment
from easytask_tui.runners.file_patterns import File
from easytask_tui.runners.files import WATCHES, AttemptFiles, fifo_beside, is_disk_full, open_privately
from easytask_tui.runners.order import Order
from easytask_tui.runners.status import STOP_SIGNAL, End, Status, ending

_LOCK = ".lock"  # it also names the watcher
_FORMAT = 2  # of `Watched`. An older version's watcher may still be running, and must not be handed a new one
_TICK = 0.1
_SHORTEST_PAUSE, _USUAL_PAUSE = 0.2, 1.0  # between looks: with few watches, and with a thousand
_REST = 30  # the pause after a look is at least this many times the processor time that the look took
_LONGEST_LOOK = 60.0
_LINGER = 5.0  # a trigger comes back at once, and its files must not start their `stable_for` again


class Watched(NamedTuple):
    key: str
    base: str  # the folder that a relative pattern starts from
    pattern: str
    # For each pattern that its braces stand for: the pattern of the folders, and that of the names.
    parts: list[tuple[str, str]]
    stable_for: float
    min_size: int
    differs_from: str | None  # for a trigger: the digest of the listing that it has
    deadline: float | None
    root: str = "/"  # the workspace
    secrets: Mapping[str, str] = {}  # in its path, each with what stands for it in a published value


def watch(
    order: Order,
    environment: Environment,
    account: Account,
    secrets: Mapping[str, str],
    own: processes.Identity,
    signals: int,
) -> End | None:
    """For a supervisor that has prepared a watch. Gives its end, or None if the watcher will record that."""
    asked, base, pattern = order["watch"], environment.folder, environment.awaited
    assert asked and pattern
    if asked["is_path"]:
        with account.acting():
            return file_patterns.listing_of_one(base, pattern)
    logs, key = order["logs"], order["key"]
    try:
        deadline = status.held().get("deadline")
        terms = asked["stable_for"], asked["min_size"], asked["differs_from"], deadline
        parts = [os.path.split(account.expand_home(each)) for each in alternatives(pattern)]
        watcher = _hand_over(
            Watched(key, base, pattern, parts, *terms, order["workspace"], secrets), logs, account, own
        )
    except BadPattern as fault:
        return ending("rejected", f"its file pattern {fault}")
    except OSError as error:
        return ending("rejected", f"cannot hand it to the file watcher: {error.strerror}")
    status.notify(logs, key)
    if watcher:
        watcher.run(signals)
    return None


def _hand_over(watched: Watched, logs: str, account: Account, own: processes.Identity) -> Watcher | None:
    """Returns a watcher if this process must be it."""
    folder = os.path.join(os.path.dirname(logs), WATCHES, f"{account.uid}.{_FORMAT}")
    os.makedirs(folder, 0o700, exist_ok=True)
    with _locked(folder) as lock:
        watcher, _, its_folder = os.read(lock, 256).decode().partition(" ")
        # In a copy of a state folder, the lock names the watcher of the original.
        if its_folder != _stamp_of(folder) or not processes.is_alive(watcher):
            watcher = own
            for name in set(os.listdir(folder)) - {_LOCK}:  # their attempts were lost with the last watcher
                os.unlink(os.path.join(folder, name))
            os.ftruncate(lock, 0)
            os.pwrite(lock, f"{own} {_stamp_of(folder)}".encode(), 0)
        path = os.path.join(folder, watched.key.replace("/", "_"))
        with open(path, "wb", opener=open_privately) as file:
            file.write(json.dumps(watched).encode())
        handed = Status(supervisor=watcher, command=watcher, watch=path)
        status.append(AttemptFiles(logs, watched.key), handed)
    if watcher == own:
        return Watcher(folder, logs, account)
    processes.send(watcher, STOP_SIGNAL)  # to a watcher, that means "read the folder again"
    return None


def _stamp_of(folder: str | int) -> str:
    facts = os.stat(folder)
    return f"{facts.st_dev}:{facts.st_ino}"


@contextmanager
def _locked(folder: str) -> Iterator[int]:
    lock = os.open(os.path.join(folder, _LOCK), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock
    finally:
        os.close(lock)


class _WatchPlace:
    """The watches that share their folders."""

    def __init__(self, base: str, folders: Iterable[str]) -> None:
        self._folders = {each: file_patterns.Folders(base, each) for each in folders}
        self.watches: dict[str, Watched] = {}
        self.due_at = self.kept_until = 0.0
        self.asked_at: float | None = None  # while a look is under way

    def ends(self) -> Iterator[tuple[str, End]]:
        """Looks, and gives the watches that this ends."""
        watches = self.watches.copy()
        wanted: dict[str, set[str]] = {folders: set() for folders in self._folders}
        for folders, names in (each for watched in watches.values() for each in watched.parts):
            wanted[folders].add(names)
        for folders, each in self._folders.items():
            each.look(wanted[folders])
        for name, watched in watches.items():
            if end := self._end_of(watched):
                yield name, end

    def _end_of(self, watched: Watched) -> End | None:
        files: dict[str, tuple[File, bool]] = {}
        for pattern, names in watched.parts:
            folders = self._folders[pattern]
            for path, file in folders.matches.get(names, {}).items():
                files[path] = file, folders.is_ready(file, watched.stable_for, watched.min_size)
        if watched.differs_from is None:
            ready = [path for path, (_, is_ready) in files.items() if is_ready]
            return file_patterns.found(min(ready), watched.secrets) if ready else None
        faults = (each.fault for each in self._folders.values() if each.fault)
        if fault := next(faults, None) or file_patterns.why_it_never_fires(watched.parts, files):
            return ending("rejected", file_patterns.without(watched.secrets, fault))
        exists = any(each.exists for each in self._folders.values())
        asked = file_patterns.Asked(watched.root, watched.pattern, watched.parts)
        return file_patterns.listing(watched.base, files, exists, watched.differs_from, asked)


class Watcher:
    def __init__(self, folder: str, logs: str, account: Account) -> None:
        self._folder, self._logs, self._account = folder, logs, account
        self._places: dict[tuple[str, frozenset[str]], _WatchPlace] = {}
        self._place_of: dict[str, _WatchPlace] = {}  # by the name of the watch's file
        self._to_look: deque[_WatchPlace] = deque()
        self._ends: deque[tuple[str, End]] = deque()
        self._threads: list[threading.Thread] = []

    def run(self, signals: int) -> None:
        """It ends if its folder is moved or deleted. Its watches then count as lost, and are made again."""
        self._account.take_groups()
        stamp = _stamp_of(os.open(self._folder, os.O_PATH))  # held open, so that no other folder gets it
        caught, next_review = bytes([STOP_SIGNAL]), 0.0
        while signal.SIGTERM not in caught:
            now = time.monotonic()
            if (STOP_SIGNAL in caught or not self._places) and not self._read_folder():
                return
            if now >= next_review:
                next_review = now + 1
                if not os.path.isdir(self._folder) or _stamp_of(self._folder) != stamp:
                    return
                self._review(now)
            self._start_looks(now)
            time.sleep(_TICK / 5)  # time for most looks, and for a burst of new watches to come together
            self._record_ends()
            is_signalled = select.select([signals], [], [], _TICK)[0]
            caught = os.read(signals, 1 << 16) if is_signalled else b""

    def _read_folder(self) -> bool:
        """Says whether any watch is left, or may come back."""
        with _locked(self._folder) as lock:
            names = set(os.listdir(self._folder)) - {_LOCK}
            for name in names - self._place_of.keys():
                with suppress(FileNotFoundError, ValueError), open(f"{self._folder}/{name}", "r+b") as file:
                    self._add(name, Watched(*json.load(file)))
                    file.truncate(0)  # its path may hold a secret, and only the file's presence matters now
            self._ends.extend((name, ending("stopped")) for name in self._place_of.keys() - names)
            if not self._places:
                os.ftruncate(lock, 0)
        return bool(self._places)

    def _add(self, name: str, watched: Watched) -> None:
        folders = frozenset(each for each, _ in watched.parts)
        if (watched.base, folders) not in self._places:
            self._places[watched.base, folders] = _WatchPlace(watched.base, folders)
        place = self._place_of[name] = self._places[watched.base, folders]
        place.watches[name] = watched

    def _review(self, now: float) -> None:
        has_no_scheduler = self._has_no_listener()
        for name, place in self._place_of.items():
            watched = place.watches[name]
            if watched.deadline is not None and now >= watched.deadline:
                self._ends.append((name, ending("timed out")))
            elif watched.differs_from is None:
                continue
            elif has_no_scheduler:  # the next scheduler asks again
                self._ends.append((name, ending("stopped")))
            elif place.asked_at is not None and now - place.asked_at > _LONGEST_LOOK:
                self._ends.append((name, ending("rejected", "its file system has not answered for a minute")))

    def _has_no_listener(self) -> bool:
        try:
            os.close(os.open(fifo_beside(self._logs), os.O_WRONLY | os.O_NONBLOCK))
        except OSError as error:
            return error.errno == errno.ENXIO
        return False

    def _start_looks(self, now: float) -> None:
        is_behind = bool(self._to_look)
        for key, place in [each for each in self._places.items() if now >= each[1].due_at]:
            if not place.watches and now >= place.kept_until:
                del self._places[key]
            elif place.watches and place.asked_at is None:
                place.asked_at = now
                self._to_look.append(place)
        if self._to_look:
            # The running threads may all be stuck. Doubling gets past a thousand such folders in a second.
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            doubling = min(len(self._threads), len(self._to_look)) if is_behind else 0
            for _ in range(max(1, doubling)):
                with suppress(RuntimeError):  # no room for another just now
                    (thread := threading.Thread(target=self._look, daemon=True)).start()
                    self._threads.append(thread)

    def _look(self) -> None:
        self._account.use_for_files_in_this_thread()
        pause = min(max(len(self._place_of) / 500, _SHORTEST_PAUSE), _USUAL_PAUSE)
        round_began = time.monotonic()
        with suppress(IndexError):
            while True:
                place, used = self._to_look.popleft(), time.thread_time()
                self._ends.extend(list(place.ends()))
                place.due_at = round_began + max(pause, _REST * (time.thread_time() - used))
                place.asked_at = None

    def _record_ends(self) -> None:
        for _ in range(len(self._ends)):
            name, end = self._ends.popleft()
            if (place := self._place_of.get(name)) is None:
                continue
            key = place.watches[name].key
            try:
                status.append(AttemptFiles(self._logs, key), {"end": end})
            except OSError as error:
                if is_disk_full(error):
                    self._ends.append((name, end))
                    continue
            with suppress(FileNotFoundError):
                os.unlink(f"{self._folder}/{name}")
            del self._place_of[name], place.watches[name]
            if "listing" in end["values"]:
                place.kept_until = time.monotonic() + _LINGER
            status.notify(self._logs, key)
