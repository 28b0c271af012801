"""The scheduler's end of the fork server."""

import asyncio
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

from easytask_tui.runners.order import LENGTH_BYTES, Order
from easytask_tui.runners.supervisor_pool import SupervisorPool

_PACKAGE_PARENT = str(Path(__file__).parents[2])
_PYTHON_NEEDS = ("LD_LIBRARY_PATH",)  # where it was installed apart from the system
_PROGRAM = "import sys; sys.path.append(sys.argv[1]); import easytask_tui.runners.fork_server as s; s.serve()"


class Dispatcher:
    """Hands orders over without blocking. An order can be lost with its server: send it again if in doubt."""

    def __init__(self, loop: asyncio.AbstractEventLoop, has_ended: Callable[[str], bool]) -> None:
        self._loop = loop
        self._pool = SupervisorPool(loop, has_ended)
        self._socket: socket.socket | None = None
        self._unsent = bytearray()

    @property
    def is_busy(self) -> bool:
        return bool(self._unsent)

    def connect(self) -> None:
        if self._socket is not None:
            return
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                server = subprocess.Popen(
                    [sys.executable, "-I", "-S", "-X", "utf8", "-c", _PROGRAM, _PACKAGE_PARENT],
                    stdin=theirs.fileno(),
                    stdout=self._pool.far_end.fileno(),
                    stderr=subprocess.DEVNULL,
                    cwd="/",
                    env={name: os.environ[name] for name in _PYTHON_NEEDS if name in os.environ},
                    start_new_session=True,
                )
            except OSError:
                ours.close()
                raise
        threading.Thread(target=server.wait, name="fork server reaper", daemon=True).start()
        ours.setblocking(False)
        self._socket = ours
        self._loop.add_reader(ours, self._disconnect)  # the server says nothing, so this is its death

    def close(self) -> None:
        self._disconnect()
        self._pool.close()

    def _disconnect(self) -> None:
        if self._socket is not None:
            self._loop.remove_reader(self._socket)
            self._loop.remove_writer(self._socket)
            self._socket.close()
            self._socket = None
            self._unsent.clear()

    def send(self, order: Order) -> None:
        body = json.dumps(order).encode()
        message = len(body).to_bytes(LENGTH_BYTES, "big") + body
        if self._pool.give(message):
            return
        self.connect()
        was_busy = self.is_busy
        self._unsent += message
        if not was_busy:
            self._flush()

    def _flush(self) -> None:
        assert self._socket is not None
        try:
            del self._unsent[: self._socket.send(self._unsent, socket.MSG_NOSIGNAL)]
        except BlockingIOError:
            pass
        except OSError:
            self._disconnect()
            return
        if self._unsent:
            self._loop.add_writer(self._socket, self._flush)
        else:
            self._loop.remove_writer(self._socket)
