"""The file `$EASYTASK_OUTPUT`, in which a command publishes `key=value` lines."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable
from contextlib import suppress

from easytask_tui.runners import status
from easytask_tui.runners.account import Account
from easytask_tui.runners.files import VALUES, AttemptFiles
from easytask_tui.runners.masking import Masks
from easytask_tui.runners.order import Rejection
from easytask_tui.runners.status import Status

LIMIT = 64 * 1024
_ELSEWHERE = "/tmp/easytask-values-"


class Unusable(Exception):
    pass


class ValuesFile:
    """For a supervisor that holds the attempt's status."""

    def __init__(self, files: AttemptFiles, account: Account) -> None:
        self._account = account
        self._held: int | None = None  # so that deleting the logs loses no value
        self.path = files.path(VALUES)
        self._files: AttemptFiles | None = files  # which know where it is if the workspace is moved
        try:
            # Another user cannot reach the state folder, and a space would break `> $EASYTASK_OUTPUT`.
            if account.is_another_user or shlex.quote(self.path) != self.path:
                self.path, self._files = f"{_ELSEWHERE}{os.urandom(12).hex()}", None
                status.append_to_held({"values_file": self.path})
                with account.acting():
                    os.close(os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            else:
                self._held = files.open(VALUES)
        except OSError as error:
            raise Rejection(f"cannot make the file for its values: {error.strerror}") from None

    def take(self) -> bytes:
        """Reads the file and removes it."""
        written, path = b"", self._files.path(VALUES) if self._files else self.path
        if self._held is not None:
            if not os.fstat(self._held).st_nlink and status.was_deleted():  # so not by the command
                written = os.pread(self._held, LIMIT + 1, 0)
            os.close(self._held)
        with self._account.acting(), suppress(OSError):  # a command may do as it likes with the file
            if os.stat(path).st_size:
                with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
                    written += file.read(LIMIT + 1) or b""
            os.unlink(path)
        return written


def remove_values_file(files: AttemptFiles, known: Status) -> None:
    """For an attempt whose own supervisor has died. The file may hold secrets."""
    elsewhere = os.path.normpath(known.get("values_file", ""))
    is_ours = elsewhere.startswith(_ELSEWHERE) and "/" not in elsewhere.removeprefix(_ELSEWHERE)
    with suppress(OSError):
        os.unlink(elsewhere if is_ours else files.path(VALUES))


def values_in(
    written: bytes, masks: Masks, source_of: Callable[[str], str]
) -> tuple[dict[str, str], dict[str, str]]:
    """All the values, masked; and those that hold secrets, with the source of each secret in its place."""
    if len(written) > LIMIT:
        raise Unusable("its values in $EASYTASK_OUTPUT are past the limit of 64 KB")
    if b"\0" in written:
        raise Unusable("its values in $EASYTASK_OUTPUT hold a NUL character")
    values, with_sources = _parsed(masks.masked(written)), _parsed(masks.with_sources(written, source_of))
    return values, {key: value for key, value in with_sources.items() if values.get(key, value) != value}


def _parsed(written: bytes) -> dict[str, str]:
    """The last line for a key counts."""
    text = written.decode(errors="replace").removeprefix("\ufeff")
    pairs = (line.removesuffix("\r").partition("=") for line in text.split("\n"))
    return {key.strip(): value for key, equals, value in pairs if equals}
