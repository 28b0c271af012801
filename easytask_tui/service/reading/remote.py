"""The HTTP form of the reads."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from http import HTTPStatus
from typing import Any

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service import transport
from easytask_tui.service.peers.relay import ThroughTheStore
from easytask_tui.service.reading import wire
from easytask_tui.service.reading.read import Read
from easytask_tui.service.server import HttpReply, Server
from easytask_tui.service.transport import NoAnswer, NoScheduler

_TRY_AGAIN_AFTER = 1.0


class OnTheSocket:
    """A workspace's own scheduler, for a user who cannot open its store."""

    last_heard = None

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def read(self, path: str, body: Mapping[str, Any], give_up: Callable[[], object] | None) -> HttpReply:
        try:
            return HttpReply(*transport.exchange(self._workspace, path, body, patience=None))
        except NoScheduler:
            raise NoScheduler(
                f"no scheduler is running in {self._workspace.root}, and its store is in PostgreSQL.\n"
                "  Without one, only the owner can read that, and only with the URL that the `store` setting gives."
            ) from None

    def not_understood(self) -> WorkspaceError:
        return WorkspaceError("the scheduler is of another version of easytask. Restart it.")


class Remote:
    def __init__(
        self, server: Server | OnTheSocket | ThroughTheStore, tell: Callable[[str], None] | None = None
    ) -> None:
        """With `tell`, a read waits for a connection that is lost to come back, and says so."""
        self._server, self._tell = server, tell

    def answer(self, read: Read[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        give_up = kwargs.pop("give_up", None)
        body = wire.of_arguments(read, args, kwargs)
        reply = self._ask(
            lambda: self._server.read(f"/reads/{read.name}", body, give_up and (lambda: give_up(None)))
        )
        try:
            if reply.status == HTTPStatus.OK:
                return wire.to_result(read, reply.body)
            error = wire.to_error(json.loads(reply.body))
        except (ValueError, KeyError):
            raise self._server.not_understood() from None
        raise error

    def _ask(self, ask: Callable[[], HttpReply]) -> HttpReply:
        try:
            return ask()
        except (NoScheduler, NoAnswer) as trouble:
            if self._tell is None or self._server.last_heard is None:
                raise
            self._tell(f"The connection is lost: {trouble}. This goes on when it is back.")
        while True:
            time.sleep(_TRY_AGAIN_AFTER)
            try:
                reply = ask()
            except (NoScheduler, NoAnswer):
                continue
            self._tell("It is back.")
            return reply

    def paused(self) -> AbstractContextManager[object]:
        return nullcontext()

    def close(self) -> None:
        """The connections are the server's, which others share."""
