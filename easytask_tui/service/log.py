"""The scheduler's own log."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler

from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import Workspace

log = logging.getLogger("easytask_tui")

_LARGEST = 10_000_000


class OneLineFormatter(logging.Formatter):
    """Users' text cannot forge a line, or send an escape sequence to whoever reads the file."""

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%dT%H:%M:%S%z")

    def format(self, record: logging.LogRecord) -> str:
        return "\n    ".join(map(printable, super().format(record).split("\n")))


class _LogFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        file = super()._open()
        os.fchmod(file.fileno(), 0o640)
        return file

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported through `health`, not by a traceback across the console."""


@contextmanager
def logging_to(workspace: Workspace) -> Iterator[None]:
    handler = _LogFile(
        workspace.scheduler_log, maxBytes=_LARGEST, backupCount=3, encoding="utf-8", delay=True
    )
    handler.setFormatter(OneLineFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        with suppress(OSError):  # a full disk
            handler.close()
