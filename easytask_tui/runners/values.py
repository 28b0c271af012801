"""An attempt's two files of values: `$EASYTASK_OUTPUT`, which it writes, and `$EASYTASK_VALUES`, which it reads.

What it writes is not masked yet, so only its own user may read them, and they go when it ends.
"""

from __future__ import annotations

import os
import shlex
from contextlib import suppress

from easytask_tui.runners import status
from easytask_tui.runners.account import Account
from easytask_tui.runners.digest import digest
from easytask_tui.runners.files import UPSTREAM, VALUES, AttemptFiles, open_privately
from easytask_tui.runners.order import Rejection
from easytask_tui.runners.published import LIMIT, Unusable
from easytask_tui.runners.status import Status

_ELSEWHERE = "/tmp/easytask-values-"


class ValuesFiles:
    """For a supervisor that holds the attempt's status."""

    def __init__(self, files: AttemptFiles, account: Account) -> None:
        self._account = account
        self._held: int | None = None  # so that deleting the logs loses no value
        self._files: AttemptFiles | None = files  # which know where it is if the workspace is moved
        self._elsewhere = ""
        # Another user cannot reach the state folder, and a space would break `> $EASYTASK_OUTPUT`.
        if account.is_another_user or shlex.quote(files.path(VALUES)) != files.path(VALUES):
            self._elsewhere, self._files = f"{_ELSEWHERE}{os.urandom(12).hex()}", None

    @property
    def output(self) -> str:
        return self._files.path(VALUES) if self._files else self._elsewhere

    @property
    def upstream(self) -> str:
        return self._files.path(UPSTREAM) if self._files else _upstream_beside(self._elsewhere)

    def make(self, upstream_values: str) -> None:
        try:
            if self._files:
                self._held = self._files.open(VALUES)
            else:
                status.append_to_held({"values_file": self._elsewhere})
            with self._account.acting():
                with open(self.upstream, "xb", opener=open_privately) as file:
                    file.write(upstream_values.encode())
                if not self._files:
                    os.close(open_privately(self.output, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
        except OSError as error:
            raise Rejection(f"cannot make the files for its values: {error.strerror}") from None

    def take(self, limit: int = LIMIT) -> bytes:
        """Reads what was published, and removes both files."""
        written = b""
        if self._held is not None:
            if not os.fstat(self._held).st_nlink and status.was_deleted():  # so not by the command
                written = os.pread(self._held, limit + 1, 0)
            os.close(self._held)
        with self._account.acting():
            try:
                if os.stat(self.output).st_size:
                    with open(os.open(self.output, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
                        written += file.read(limit + 1) or b""
            except (FileNotFoundError, NotADirectoryError):
                pass  # a command may remove the file, to publish nothing
            except OSError as error:
                raise Unusable(f"its $EASYTASK_OUTPUT cannot be read: {error.strerror}") from None
            finally:
                _remove(self.output, self.upstream)
        return written


def remove_values_files(files: AttemptFiles, known: Status) -> None:
    """For an attempt whose own supervisor has died."""
    elsewhere = os.path.normpath(known.get("values_file", ""))
    if elsewhere.startswith(_ELSEWHERE) and "/" not in elsewhere.removeprefix(_ELSEWHERE):
        _remove(elsewhere, _upstream_beside(elsewhere))
    else:
        _remove(files.path(VALUES), files.path(UPSTREAM))


def _upstream_beside(elsewhere: str) -> str:
    """It is made first, so its name must not tell other users what the second file's will be."""
    return f"{_ELSEWHERE}{digest(os.fsencode(elsewhere), 12)}.json"


def _remove(*paths: str) -> None:
    for path in paths:
        with suppress(OSError):
            os.unlink(path)
