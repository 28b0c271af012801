"""What the command of an `on_output` has printed. It goes to `$EASYTASK_OUTPUT`, unlike a profile's output."""

from __future__ import annotations

import codecs
import os
from collections.abc import Callable

from easytask_tui.runners.files import STDERR, AttemptFiles
from easytask_tui.runners.published import Unusable

LIMIT = 8 * 1024 * 1024
LONGEST_LINE = 4000
_LONGEST_ERROR = 200


def printing_to_the_file(command: str) -> str:
    """Through a pipe, since a command that opens /dev/stdout would empty a file."""
    return f'set -o pipefail; ( set +o pipefail\n{command}\n\n) | head -c {LIMIT + 1} >> "$EASYTASK_OUTPUT"'


def lines_in(written: bytes, masked: Callable[[str], str]) -> str:
    """Each once, without the blank ones, and with LF between."""
    if len(written) > LIMIT:
        raise Unusable(f"it printed more than the limit of {LIMIT >> 20} MB")
    if b"\0" in written:
        raise Unusable(
            "it printed a NUL character, which no variable can hold; print UTF-8, with LF after each line"
        )
    lines = [os.fsdecode(each) for each in written.removeprefix(codecs.BOM_UTF8).splitlines() if each.strip()]
    if any(len(each) > LONGEST_LINE for each in lines):
        raise Unusable(f"it printed a line of more than {LONGEST_LINE:,} characters")
    text = "\n".join(dict.fromkeys(lines))
    if masked(text) != text:
        raise Unusable(
            "a line holds a secret, which its run would show; if that is none, list its variable in not_secret"
        )
    return text


def last_error(files: AttemptFiles) -> str:
    """No log is kept of a look, so its problem quotes this."""
    if not (size := files.size(STDERR)):
        return ""
    with open(files.path(STDERR), "rb") as file:
        file.seek(max(size - _LONGEST_ERROR, 0))
        return file.read().decode(errors="replace").strip().rpartition("\n")[2]
