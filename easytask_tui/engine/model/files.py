"""What the engine knows of the files of an `on_file` trigger, or the lines of an `on_output`."""

import json
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Job
from easytask_tui.engine.model.attempts import Ended
from easytask_tui.engine.model.causes import CannotWatch
from easytask_tui.engine.model.facts import Fact
from easytask_tui.schedule.days import Instant

Version = tuple[int, int]  # a size, and a time of modification


class RunFile(Fact):
    """The file that a run is for. With no version, whatever is there in its turn will do."""

    path: str
    version: Version | None = None
    is_line: bool = False  # then `path` is the line

    @classmethod
    def of(cls, job: Job, text: str) -> "RunFile":
        return cls(text, is_line=bool(job.listing_command))

    @property
    def noun(self) -> str:
        return "line" if self.is_line else "file"


class Scope(Fact):
    """What a trigger turned out to watch, once its host had filled in the variables.

    A path within the workspace is relative to it, so that moving the workspace changes nothing.
    """

    host: str | None
    base: str  # the folder that the names of known files start from
    patterns: tuple[str, ...]  # without braces
    # Its folder then. A full path that was within it is not within a standby's copy in another folder.
    workspace: str = field(default="", compare=False)


class Baseline(Fact):
    """The files that were there before this time do not fire, unless the trigger was already watching for them."""

    at: Instant
    place: str  # a digest of what the trigger watches
    by_restore: bool = False
    passed_over: int | None = None  # None until the first listing has come
    scope: Scope | None = None  # of the last listing. A version before 0.3.0 kept none
    by_upgrade: bool = False  # what it passed over is what only the syntax of 0.3.0 matches


class KnownFile(NamedTuple):
    size: int
    modified: int
    changed: int  # differs if the file was put back, but not if its file system was only unmounted
    run_id: int | None = None
    gone_at: Instant | None = None

    @property
    def was_cancelled(self) -> bool:
        """Its run was, by disabling."""
        return self.changed == 0


KNOWN_LINE = KnownFile(size=0, modified=0, changed=1)


class ListedFile(NamedTuple):
    name: str  # relative to the trigger's folder, so that a workspace can be moved
    path: str
    version: Version
    changed: int
    is_ready: bool
    arrived_at: Instant  # its last change, on our clock
    linked: int | None = None  # when it was made, if it is a symbolic link
    is_newly_matched: bool = False  # only by the syntax of 0.3.0


class Listing(NamedTuple):
    digest: str
    has_folder: bool
    files: list[ListedFile]  # in their order of arrival
    root: str = "/"  # the workspace; this and the next two as in `Scope`
    base: str = ""
    patterns: Sequence[str] = ()

    @classmethod
    def of(cls, ended: Ended) -> "Listing | None":
        if "listing" not in ended.values:
            return None
        told = json.loads(ended.values["listing"])
        base, offset = told["base"], ended.at - told["clock"]
        links, newly_matched = told["links"], set(told.get("newly_matched", ()))
        files = [
            ListedFile(
                name,
                posixpath.join(base, name),
                (size, modified),
                changed,
                ready,
                changed / 1e9 + offset,
                links.get(name),
                name in newly_matched,
            )
            for name, size, modified, changed, ready in told["files"]
        ]
        files.sort(key=lambda file: (file.changed, file.version[1], file.name))
        return cls(told["digest"], told["exists"], files, *told.get("scope", ()))


@dataclass(slots=True)
class Watch:
    """Only `known` is stored."""

    known: dict[str, KnownFile] = field(default_factory=dict)  # by name
    key: str | None = None  # of the scan that is under way
    digest: str = ""  # of the last listing
    asked_at: Instant | None = None  # for the listing that it awaits, however many faults came since
    has_folder: bool = True
    fault: CannotWatch | None = None
    next_at: Instant = 0  # of a command's next try
