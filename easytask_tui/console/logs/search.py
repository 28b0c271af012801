"""Finding text in a file of any size, as it reads on screen: in either case, and through colours."""

import re
from collections.abc import Iterator

from easytask_tui.console.logs.file import COLOUR, ShownLog

CHUNK = 256 * 1024  # small, because keys wait while a chunk is searched
_OVERLAP = 4096  # more than a match can be long


class LogSearch:
    """`run` is for a thread. Another may read `progress`, and `cancel` it."""

    def __init__(self, file: ShownLog, query: str, origin: int, *, backwards: bool) -> None:
        """It finds a match that starts at `origin` or after; backwards, one that starts before."""
        self._file, self._size = file, file.size
        self._origin, self.backwards = min(origin, file.size), backwards
        self._lowered = query.lower()
        either_case = (
            b"(?:%b)" % b"|".join(re.escape(form.encode()) for form in {each, each.lower(), each.upper()})
            for each in query
        )
        self._pattern = re.compile(b"(?=%b)" % (b"(?:%b)*" % COLOUR.pattern).join(either_case))
        self._searched = 0
        self._cancelled = False

    @property
    def progress(self) -> float:
        return self._searched / max(self._size, 1)

    def cancel(self) -> None:
        self._cancelled = True

    def went_round(self, found: int) -> bool:
        return (found >= self._origin) == self.backwards

    def run(self) -> int | None:
        """The offset of the nearest match, going round the end of the file."""
        for start, end in self._chunks():
            if self._cancelled:
                break
            data = self._file.read(start, end + _OVERLAP)
            # The pattern is slow, so it is tried only where there is something to find.
            plain = COLOUR.sub(b"", data) if b"\x1b" in data else data
            if self._lowered in plain.decode(errors="replace").lower():
                offsets = (start + match.start() for match in self._pattern.finditer(data))
                within = (offset for offset in offsets if offset < end)
                if (found := max(within, default=None) if self.backwards else next(within, None)) is not None:
                    return found
            self._searched += end - start
        return None

    def _chunks(self) -> Iterator[tuple[int, int]]:
        order = -1 if self.backwards else 1
        for first, last in ((self._origin, self._size), (0, self._origin))[::order]:
            for start in range(first, last, CHUNK)[::order]:
                yield start, min(start + CHUNK, last)
