"""Which scheduler a command is for: that of a workspace here, or a server."""

import os
from pathlib import Path

import typer

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service.server import SERVER_VARIABLE, TOKEN_VARIABLE, Server

DIRECTORY_VARIABLE = "EASYTASK_DIR"


class Where:
    """-C and --server each win over both variables. A command that works on files ignores $EASYTASK_SERVER."""

    def __init__(self, directory: Path | None, url: str | None) -> None:
        """As the options give them."""
        if directory and url is not None:
            raise typer.BadParameter(
                "give -C for a workspace here, or --server for one elsewhere, but not both"
            )
        self._has_server_option = url is not None
        self._has_an_option = bool(directory) or self._has_server_option
        self._url = url
        if not self._has_an_option:
            self._url = os.environ.get(SERVER_VARIABLE, "").strip() or None
        self._directory = directory or os.environ.get(DIRECTORY_VARIABLE) or None
        self._server: Server | None = None

    @property
    def workspace(self) -> Workspace:
        return Workspace.find(Path(self._directory) if self._directory else None)

    def server(self, origin: str = "cli") -> Server | None:
        if self._url is None:
            return None
        if self._directory and not self._has_an_option:
            raise WorkspaceError(
                f"${SERVER_VARIABLE} and ${DIRECTORY_VARIABLE} are both set, and may mean different schedulers.\n"
                "  Unset one, or choose with --server URL or -C DIR."
            )
        self._server = self._server or Server(self._url, os.environ.get(TOKEN_VARIABLE, ""), origin)
        return self._server

    def folder(self, command: str) -> Workspace:
        if self._has_server_option:
            raise WorkspaceError(
                f"`{command}` works on a workspace's own files, so it takes no --server.\n"
                "  Run it on the server, or in a copy of the workspace."
            )
        return self.workspace

    def close(self) -> None:
        if self._server:
            self._server.close()
