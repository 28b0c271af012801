"""The file `$EASYTASK_OUTPUT`, in which a command publishes `key=value` lines."""

import os
import shlex
from contextlib import suppress

from easytask_tui.runners.account import Account
from easytask_tui.runners.files import VALUES, AttemptFiles
from easytask_tui.runners.order import Rejection

LIMIT = 64 * 1024


class Unusable(Exception):
    pass


class ValuesFile:
    def __init__(self, files: AttemptFiles, account: Account) -> None:
        self._account = account
        self.path = files.path(VALUES)
        self._files: AttemptFiles | None = files  # which know where it is if the workspace is moved
        try:
            # Another user cannot reach the state folder, and a space would break `> $EASYTASK_OUTPUT`.
            if account.is_another_user or shlex.quote(self.path) != self.path:
                self.path, self._files = f"/tmp/easytask-values-{os.urandom(12).hex()}", None
                with account.acting():
                    os.close(os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            else:
                os.close(files.open(VALUES))
        except OSError as error:
            raise Rejection(f"cannot make the file for its values: {error.strerror}") from None

    def take(self) -> dict[str, str]:
        """Reads the values and removes the file. The last line for a key counts."""
        written, path = b"", self._files.path(VALUES) if self._files else self.path
        with self._account.acting(), suppress(OSError):  # a command may do as it likes with the file
            with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as file:
                written = file.read(LIMIT + 1) or b""
            os.unlink(path)
        if len(written) > LIMIT:
            raise Unusable("its values in $EASYTASK_OUTPUT are past the limit of 64 KB")
        if b"\0" in written:
            raise Unusable("its values in $EASYTASK_OUTPUT hold a NUL character")
        text = written.decode(errors="replace").removeprefix("\ufeff")
        pairs = (line.removesuffix("\r").partition("=") for line in text.split("\n"))
        return {key.strip(): value for key, equals, value in pairs if equals}
