"""One process's place among the schedulers of a store.

Schedulers reach each other only through the database. Twice a second, each writes its own row, with what it `Says`, and
reads all the rows: the roster. To ask another for something, it adds a call, which that one takes and answers.
"""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum, auto
from typing import Any, TypedDict, cast
from uuid import uuid4

from easytask_tui.config.host_settings import names_of_machine
from easytask_tui.config.settings import read_settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.holds import HERE
from easytask_tui.runners.processes import boot_id
from easytask_tui.service import stores
from easytask_tui.service.log import log
from easytask_tui.service.peers.supplies import Supplies
from easytask_tui.store.database import DatabaseServer, StoreError
from easytask_tui.store.postgres.peers import Peer, PeerCall, Peers, PeerStage, Roster

_BEAT_EVERY, _LOOK_FOR_CALLS_EVERY = 0.5, 0.05


class Topic(StrEnum):
    """What a call is about."""

    HTTP = auto()
    ATTEMPTS = auto()
    FILES = auto()
    AGENT = auto()


class Says(TypedDict, total=False):
    names: list[str]  # of its machine, in `run_on_host`
    health: dict[str, Any]  # the leader's
    machines_with_work: list[str]  # likewise
    files: str | None  # a standby's digest of its own. None if they have errors
    supplies: Supplies  # likewise


def says(peer: Peer) -> Says:
    return cast(Says, peer.says)


def names_of(workspace: Workspace) -> list[str]:
    """The names by which `run_on_host` can mean this machine."""
    try:
        others = read_settings(workspace).local_hosts
    except InvalidDefinitions:
        others = ()
    return sorted(names_of_machine(socket.gethostname(), others) - {HERE})


def lock_identity(workspace: Workspace) -> str:
    found = os.stat(workspace.lock)
    return f"{boot_id()} {found.st_dev} {found.st_ino}"


class Membership:
    """It has a thread, so that it does not fall silent while the loop loads many definitions."""

    def __init__(self, workspace: Workspace, server: DatabaseServer, holder: str | None = None) -> None:
        self.server = server
        self.peers, self.place, self.holder = Peers(server), stores.place_of(workspace), holder or uuid4().hex
        self.roster = Roster(None, False, 0, {})
        self.error: str | None = None  # why the roster is old
        self.is_replaced = False  # by another process in its place
        self.stage, self.says = PeerStage.SERVING, Says()
        self._workspace, self.names = workspace, names_of(workspace)
        self._handlers: dict[Topic, Callable[[bytes], bytes]] = {}
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="peers", daemon=True)

    def join(self, *, as_standby: bool) -> "Membership":
        lock = lock_identity(self._workspace)
        self.peers.join(self.place, socket.gethostname(), self.holder, lock, as_standby=as_standby)
        return self.start()

    def start(self) -> "Membership":
        self._beat()
        self._thread.start()
        return self

    @property
    def machines(self) -> frozenset[str]:
        """The names of all, also of those whose schedulers have stopped."""
        return frozenset(name for peer in self.roster.peers.values() for name in says(peer).get("names", ()))

    def answer_with(self, handlers: dict[Topic, Callable[[bytes], bytes]]) -> None:
        """Each call gets a thread. With no handlers, calls wait."""
        self._handlers = handlers

    def close(self) -> None:
        self._closed.set()
        if not self.error:
            self._thread.join()
            with suppress(StoreError):
                self._beat()
        self.peers.close()

    def _beat(self) -> None:
        self.is_replaced = not self.peers.beat(self.holder, self.stage, {**self.says, "names": self.names})
        self.roster, self.error, self._beat_at = self.peers.roster(), None, time.monotonic()

    def _pause(self) -> float:
        expects_calls = self.roster.has_standbys and not self.error
        return _LOOK_FOR_CALLS_EVERY if expects_calls else _BEAT_EVERY

    def _run(self) -> None:
        while not self._closed.wait(self._pause()):
            try:
                if time.monotonic() - self._beat_at >= _BEAT_EVERY:
                    self._beat()
                if self._handlers and not self.is_replaced:
                    for call in self.peers.take_calls(self.place):
                        threading.Thread(target=self._answer, args=[call], daemon=True).start()
            except StoreError as error:
                self.error = str(error)

    def _answer(self, call: PeerCall) -> None:
        answer = None
        try:
            if handler := self._handlers.get(Topic(call.subject)):
                answer = handler(call.question)
        except Exception as error:
            log.warning("could not answer another scheduler about %s: %s", call.subject, error)
        with suppress(StoreError):
            self.peers.answer(call, answer)
