"""A request for the API of another scheduler. That one passes it to its own socket, in the caller's name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from json import dumps
from math import inf
from typing import Any

from pydantic import TypeAdapter

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service import transport
from easytask_tui.service.peers.membership import Topic
from easytask_tui.service.roles import ApiCaller, Role, user_name
from easytask_tui.service.server import HttpReply
from easytask_tui.store.postgres.peers import Peers

CALLER_HEADER = "X-EasyTask-For"  # believed only from the scheduler's own process
CALLER = TypeAdapter(ApiCaller)


@dataclass(frozen=True)
class _Head:
    path: str
    caller: ApiCaller
    has_a_body: bool


_HEAD = TypeAdapter(_Head)


def ask(
    peers: Peers, place: str, path: str, body: bytes | None, caller: ApiCaller, patience: float = inf
) -> HttpReply:
    head = _HEAD.dump_json(_Head(path, caller, body is not None))
    reply = peers.ask(place, Topic.HTTP, b"%b\n%b" % (head, body or b""), patience)
    status, _, answer = reply.partition(b"\n")
    return HttpReply(int(status), answer)


def answer(workspace: Workspace, question: bytes) -> bytes:
    line, _, body = question.partition(b"\n")
    head = _HEAD.validate_json(line)
    headers = {CALLER_HEADER: dumps(CALLER.dump_python(head.caller, mode="json"))}
    return b"%d\n%b" % transport.exchange(
        workspace, head.path, body if head.has_a_body else None, patience=None, headers=headers
    )


def owner_of(workspace: Workspace) -> ApiCaller:
    """Whoever has the store's URL has the owner's rights."""
    return ApiCaller(user_name(workspace.owner), Role.OWNER, "cli")


class ThroughTheStore:
    """Another scheduler, for reads."""

    last_heard = None

    def __init__(self, peers: Peers, place: str, caller: ApiCaller) -> None:
        self._peers, self._place, self._caller = peers, place, caller

    def read(self, path: str, body: Mapping[str, Any], give_up: Callable[[], object] | None) -> HttpReply:
        return ask(self._peers, self._place, path, dumps(body).encode(), self._caller)

    def not_understood(self) -> WorkspaceError:
        return WorkspaceError(f"the scheduler in {self._place} is of another version of easytask")
