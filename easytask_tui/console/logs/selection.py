"""Which attempt and which stream are open. Until the operator chooses, it follows the latest."""

from easytask_tui.console.detail.source import DetailSource
from easytask_tui.console.logs.file import ShownLog
from easytask_tui.console.logs.pager import Pager
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.runners.files import Stream
from easytask_tui.service.reading.output import AttemptOutput
from easytask_tui.service.reading.reads import Reads

MERGED = "all"
_VIEWS = {MERGED: None, **{stream.value: stream for stream in Stream}}


class Selection:
    def __init__(self, reads: Reads) -> None:
        self._reads = reads
        self._output: AttemptOutput | None = None
        self.source: DetailSource | None = None
        self.attempt: Attempt | None = None
        self.pagers: dict[str, Pager] = {}
        self.stream = MERGED
        self.shows_times = False

    @property
    def pager(self) -> Pager | None:
        return self.pagers.get(self.stream)

    @property
    def follows_latest(self) -> bool:
        """Whether a newer attempt may replace the one on screen. It may not while the operator reads back."""
        if not (self.source and self.pager):
            return True
        return self.pager.is_following and self.attempt is self.source.attempts[-1]

    def take(self, source: DetailSource | None) -> None:
        attempts = source.attempts if source else ()
        held = None if self.follows_latest or self.attempt is None else self.attempt.key
        self.source = source
        self._open(next((each for each in attempts if each.key == held), attempts[-1] if attempts else None))

    def measure(self) -> None:
        """It reads, so it is for a thread."""
        output, pagers = self._output, self.pagers
        if output:
            output.measure()
        for pager in pagers.values():
            pager.file.measure()

    def switch_stream(self) -> None:
        names = list(_VIEWS)
        self.stream = names[(names.index(self.stream) + 1) % len(names)]

    def switch_times(self) -> None:
        self.shows_times = not self.shows_times

    def step(self, attempts: int) -> None:
        if self.source and self.attempt:
            known = self.source.attempts
            self._open(known[max(0, min(known.index(self.attempt) + attempts, len(known) - 1))])

    def catch_up(self) -> None:
        self.step(len(self.source.attempts) if self.source else 0)
        if self.pager:
            self.pager.follow()

    def _open(self, attempt: Attempt | None) -> None:
        before, self.attempt = self.attempt, attempt
        if attempt is None:
            self._output, self.pagers = None, {}
        elif before is None or before.key != attempt.key:
            output = self._output = self._reads.output(attempt.key)
            self.pagers = {name: Pager(ShownLog(output, only)) for name, only in _VIEWS.items()}
