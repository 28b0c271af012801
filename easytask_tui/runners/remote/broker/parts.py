"""Sends a long message in parts, since brokers limit the size of one. If a part is lost, so is its message."""

from __future__ import annotations

from collections.abc import Iterator
from uuid import uuid4

LARGEST_PART = 512 * 1024
_MARK = b"part "
_MOST_UNFINISHED = 64


def split(body: bytes) -> Iterator[bytes]:
    if len(body) <= LARGEST_PART:
        yield body
        return
    name, starts = uuid4().hex.encode(), range(0, len(body), LARGEST_PART)
    for number, start in enumerate(starts):
        yield b"%b%b %d %d\n%b" % (_MARK, name, number, len(starts), body[start : start + LARGEST_PART])


class Joiner:
    """One sender's parts come in order, though those of other senders may come between them."""

    def __init__(self) -> None:
        self._unfinished: dict[bytes, list[bytes]] = {}

    def whole(self, body: bytes) -> bytes | None:
        """The message that this completes, if any."""
        if not body.startswith(_MARK):
            return body
        header, _, data = body.partition(b"\n")
        _, name, number, count = header.split()
        parts = self._unfinished.pop(name, [])
        if int(number) != len(parts):
            return None
        parts.append(data)
        if len(parts) == int(count):
            return b"".join(parts)
        self._unfinished[name] = parts
        if len(self._unfinished) > _MOST_UNFINISHED:
            del self._unfinished[next(iter(self._unfinished))]
        return None
