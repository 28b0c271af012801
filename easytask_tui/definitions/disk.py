"""Making what was written outlast a power cut."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def opened(path: Path) -> Iterator[int]:
    """A descriptor of a file or of a folder."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def sync(path: Path) -> None:
    """A file's contents, or a folder's names: a rename lasts only once its folder is synced."""
    with opened(path) as descriptor:
        os.fsync(descriptor)
