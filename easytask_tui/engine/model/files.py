"""What the engine knows of the files of an `on_file` trigger."""

import json
import posixpath
from dataclasses import dataclass, field
from typing import NamedTuple

from easytask_tui.engine.model.attempts import Ended
from easytask_tui.engine.model.facts import Fact
from easytask_tui.schedule.days import Instant

Version = tuple[int, int]  # a size, and a time of modification


class RunFile(Fact):
    """The file that a run is for. With no version, whatever is there in its turn will do."""

    path: str
    version: Version | None = None


class Baseline(Fact):
    """The files that were there before this time do not fire."""

    at: Instant
    place: str  # a digest of what the trigger watches
    by_restore: bool = False
    passed_over: int | None = None  # None until the first listing has come


class KnownFile(NamedTuple):
    size: int
    modified: int
    changed: int  # differs if the file was put back, but not if its file system was only unmounted
    run_id: int | None = None
    gone_at: Instant | None = None


class ListedFile(NamedTuple):
    name: str  # relative to the trigger's folder, so that a workspace can be moved
    path: str
    version: Version
    changed: int
    is_ready: bool
    arrived_at: Instant  # its last change, on our clock


class Listing(NamedTuple):
    digest: str
    has_folder: bool
    files: list[ListedFile]  # in their order of arrival

    @classmethod
    def of(cls, ended: Ended) -> "Listing | None":
        if "listing" not in ended.values:
            return None
        told = json.loads(ended.values["listing"])
        base, offset = told["base"], ended.at - told["clock"]
        files = [
            ListedFile(
                name, posixpath.join(base, name), (size, modified), changed, ready, changed / 1e9 + offset
            )
            for name, size, modified, changed, ready in told["files"]
        ]
        files.sort(key=lambda file: (file.changed, file.version[1], file.name))
        return cls(told["digest"], told["exists"], files)


@dataclass(slots=True)
class Watch:
    """Only `known` is stored."""

    known: dict[str, KnownFile] = field(default_factory=dict)  # by name
    key: str | None = None  # of the look that is under way
    digest: str = ""  # of the last listing
    has_folder: bool = True
    fault: str | None = None
