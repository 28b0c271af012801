"""HTTP on the workspace's Unix socket, with the standard library alone: a command must start quickly."""

import gzip
import http.client
import json
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

from easytask_tui.config.workspace import Workspace, WorkspaceError

ORIGIN_HEADER = "X-EasyTask-Origin"


class NoScheduler(WorkspaceError):
    """A scheduler is needed, and none is running."""


class NoAnswer(WorkspaceError):
    """The request went out, and nothing came back."""


class BadRequest(Exception):
    """It is malformed, whatever the state."""


@contextmanager
def socket_address(workspace: Workspace) -> Iterator[str]:
    """A socket's path is limited to 107 bytes, and a workspace's is not."""
    folder = os.open(workspace.state_dir, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{workspace.socket.name}"
    finally:
        os.close(folder)


def listening_since(workspace: Workspace) -> int | None:
    """When the socket was made, which tells one scheduler's from the next one's."""
    with suppress(OSError):
        return workspace.socket.stat().st_ctime_ns
    return None


def request(
    workspace: Workspace,
    path: str,
    body: Mapping[str, Any] | None = None,
    *,
    origin: str = "cli",
    patience: float = 120,
) -> dict[str, Any]:
    """A GET, or with a body a POST."""
    try:
        return dict(json.loads(exchange(workspace, path, body, origin=origin, patience=patience)[1]))
    except ValueError as error:
        raise NoAnswer(f"the scheduler did not answer ({error})") from error


def exchange(
    workspace: Workspace,
    path: str,
    body: Mapping[str, Any] | bytes | None,
    *,
    origin: str = "cli",
    patience: float | None,
    headers: Mapping[str, str] = {},
) -> tuple[int, bytes]:
    with closing(http.client.HTTPConnection("localhost")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.settimeout(patience)
        try:
            with socket_address(workspace) as address:
                connection.sock.connect(address)
            headers = {ORIGIN_HEADER: origin, "Content-Type": "application/json", **headers}
            connection.request(
                "GET" if body is None else "POST",
                path,
                json.dumps(body) if isinstance(body, Mapping) else body,
                headers,
            )
            response = connection.getresponse()
            data = response.read()
        except (FileNotFoundError, ConnectionRefusedError):
            raise NoScheduler(
                f"no scheduler is running in {workspace.root}.\n"
                "  Start one with `easytask`, or with `easytask serve --detach`."
            ) from None
        except PermissionError:
            raise WorkspaceError(
                f"you have no access to {workspace.root}.\n"
                "  Its owner can share it with the `share_with` setting."
            ) from None
        except (OSError, http.client.HTTPException) as error:
            raise NoAnswer(f"the scheduler did not answer ({error or type(error).__name__})") from error
    return response.status, gzip.decompress(data) if response.getheader("Content-Encoding") else data
