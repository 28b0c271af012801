"""Reading a command's output from its pipes, no faster than it can be written."""

from __future__ import annotations

import os
import select
import time
from collections.abc import Collection, Sequence

from easytask_tui.runners.files import OUTPUT, AttemptFiles
from easytask_tui.runners.masking import Masks
from easytask_tui.runners.output_files import OutputFiles
from easytask_tui.runners.reserve import LARGE_OUTPUT, is_down_to_reserve

_LARGEST_PIPE = 1 << 20  # so one read takes all that has been written so far
_MOST_HELD = 1 << 20


class Output:
    """A stream with a backlog is not read: the command waits, and loses nothing. Stdout is 0, and stderr is 1."""

    def __init__(self, files: AttemptFiles, masks: Masks, *, is_taken_over: bool) -> None:
        self._files, self._masks, self._is_taken_over = files, masks, is_taken_over
        self._pipes: dict[int, int] = {}  # those still open, each with the number of its stream
        self._written: OutputFiles | None = None  # many commands print nothing
        self._held: list[tuple[int, bytes, float]] | None = None
        self._length = sum(map(files.size, OUTPUT)) if is_taken_over else 0
        self.is_backed_up = self.waits_for_disk = False

    def read_from(self, pipes: Sequence[int | None]) -> None:
        for which, pipe in enumerate(pipes):
            if pipe is not None:
                os.set_blocking(pipe, False)
                self._pipes[pipe] = which

    def copy_to(self, which: int, path: str, descriptor: int) -> None:
        from_a_profile = bool(self._length) and not self._is_taken_over
        written = self._opened()
        written.add_named(which, path, descriptor, with_earlier=from_a_profile)
        self.is_backed_up = written.has_backlog

    def hold(self) -> None:
        """Keeps what is read in memory, since a profile may print a secret before it is known to be one."""
        self._held = []

    def release(self) -> None:
        held, self._held = self._held, None
        if held:
            for which in range(len(OUTPUT)):
                text = b"".join(chunk for stream, chunk, _ in held if stream == which)
                self._masks.add_assignments(os.fsdecode(text))
            for each in held:
                self._write(*each)

    @property
    def is_open(self) -> bool:
        return bool(self._pipes)

    @property
    def named_file_fault(self) -> str:
        return self._written.named_file_fault if self._written else ""

    def pipes_to_read(self) -> Collection[int]:
        pipes: Collection[int] = self._pipes
        if self.is_backed_up:
            pipes = [pipe for pipe, which in self._pipes.items() if not self._opened().has_backlog_in(which)]
        return list(filter(_has_no_writer, pipes)) if self.waits_for_disk else pipes

    def copy(self, ready: Collection[int]) -> None:
        """Tries again to write any backlog, and reads those pipes."""
        if self.is_backed_up:
            written = self._opened()
            written.write_backlog()
            self.is_backed_up = written.has_backlog
        for pipe in tuple(self._pipes):
            if pipe in ready:
                self._read(pipe)
        if self._length > LARGE_OUTPUT:
            if self.waits_for_disk:
                self._opened().close_deleted()
            self.waits_for_disk = is_down_to_reserve(self._files.logs, was=self.waits_for_disk)

    def copy_the_rest(self) -> None:
        """Copies all that a command wrote before it ended."""
        self.release()
        # Twice, since only the end of a pipe tells that no more of a secret will come.
        for pipe in 2 * tuple(self._pipes):
            if pipe in self._pipes:
                self._read(pipe)

    def close(self) -> None:
        if self._written:
            self._written.close()

    def _opened(self) -> OutputFiles:
        self._written = self._written or OutputFiles(self._files, self._masks, may_exist=self._is_taken_over)
        return self._written

    def _read(self, pipe: int) -> None:
        try:
            chunk = os.read(pipe, _LARGEST_PIPE)
        except BlockingIOError:
            return
        which = self._pipes[pipe]
        if not chunk:
            os.close(pipe)
            del self._pipes[pipe]
        self._length += len(chunk)
        if not self._length:
            return
        if self._held is None:
            self._write(which, chunk, time.time())
        else:
            self._held.append((which, chunk, time.time()))
            if self._length > _MOST_HELD:
                self.release()

    def _write(self, which: int, chunk: bytes, at: float) -> None:
        written = self._opened()
        written.write(which, chunk, at)
        self.is_backed_up = written.has_backlog


def _has_no_writer(pipe: int) -> bool:
    poll = select.poll()
    poll.register(pipe, select.POLLHUP)
    return bool(poll.poll(0))
