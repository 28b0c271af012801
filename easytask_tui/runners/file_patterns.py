"""Looking at the files that patterns match, and telling which have stopped changing."""

from __future__ import annotations

import errno
import fnmatch
import glob
import json
import os
import re
import stat
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from easytask_tui.config.file_syntax import ANY_FOLDERS, as_text, within
from easytask_tui.config.sensitive import MASKED
from easytask_tui.runners.digest import digest
from easytask_tui.runners.status import End, ending

_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)
# A folder's times can be as coarse as two seconds, and a network file system may keep old ones for a while.
_TIMES_TRUSTED_AFTER, _LIST_ANYWAY_AFTER = 2.5, 15.0


class File(NamedTuple):
    size: int
    modified: int  # this and the next in nanoseconds
    changed: int
    inode: int
    is_regular: bool
    since: float  # when it was first seen like this. Its own dates prove nothing, as copying can keep them
    linked: int | None = None  # when it was made, if it is a symbolic link


_FACTS = File._fields.index("since")  # those before it tell whether a file has changed


class _Listed(NamedTuple):
    times: tuple[int, int, int]  # of the folder
    since: float
    at: float
    wanted: Collection[str]
    paths: dict[str, list[str]]  # by name pattern


class Folders:
    """What the folder part of a pattern names. All the patterns that share it share each look."""

    def __init__(self, base: str, pattern: str) -> None:
        self._base, self._pattern = base, pattern
        self._is_deep = ANY_FOLDERS in pattern.split("/")
        self._listed: dict[str, _Listed] = {}
        self._files: dict[str, File] = {}
        self.matches: dict[str, dict[str, File]] = {}  # by name pattern, then by path
        self.fault: str | None = None
        self.exists = False
        self.looked_at = 0.0

    def look(self, wanted: Collection[str]) -> None:
        """`wanted` has patterns of names."""
        self.fault, self.looked_at = None, time.monotonic()
        listed = {folder: found for folder in self._folders() if (found := self._list(folder, wanted))}
        files: dict[str, File] = {}
        matches: dict[str, dict[str, File]] = {}
        for name, paths in (each for found in listed.values() for each in found.paths.items()):
            for path in paths:
                file = files.get(path) or self._look_at(path)
                # A sensor may wait for a folder. But `in/**` must not end when one is made for the files to come.
                if file and (file.is_regular or not self._is_deep):
                    files[path] = matches.setdefault(name, {})[path] = file
        self._listed, self._files, self.matches, self.exists = listed, files, matches, bool(listed)

    def is_ready(self, file: File, stable_for: float, min_size: int) -> bool:
        return file.size >= min_size and max(self.looked_at - file.since, 0) >= stable_for

    def _folders(self) -> list[str]:
        """Not by `glob`, which hides a folder that it cannot read, and follows links round in circles."""
        if not glob.has_magic(self._pattern):
            return [os.path.join(self._base, self._pattern)]
        folders = ["/" if self._pattern.startswith("/") else self._base]
        for step in filter(None, self._pattern.split("/")):
            folders = list(dict.fromkeys(each for folder in folders for each in self._within(folder, step)))
        return folders

    def _within(self, folder: str, step: str) -> Iterator[str]:
        if step == ANY_FOLDERS:
            unvisited = [folder]
            while unvisited:
                yield (folder := unvisited.pop())
                unvisited += self._subfolders(folder, "*", follow_links=False)
        elif glob.has_magic(step):
            yield from self._subfolders(folder, step, follow_links=True)
        elif os.path.isdir(path := os.path.join(folder, step)):
            yield path

    def _subfolders(self, folder: str, pattern: str, *, follow_links: bool) -> list[str]:
        try:
            with os.scandir(folder) as entries:
                names = [
                    each.name for each in entries if each.is_dir(follow_symlinks=False) or each.is_symlink()
                ]
        except OSError as error:
            self._note(error)
            return []
        paths = (os.path.join(folder, name) for name in _matching(names, pattern))
        return [path for path in paths if (os.path.isdir(path) if follow_links else not os.path.islink(path))]

    def _list(self, folder: str, wanted: Collection[str]) -> _Listed | None:
        before, now = self._listed.get(folder), self.looked_at
        try:
            facts = os.stat(folder)
            times = (facts.st_ino, facts.st_mtime_ns, facts.st_ctime_ns)
            since = before.since if before and before.times == times else now
            is_settled = before and before.at - since >= _TIMES_TRUSTED_AFTER and before.wanted == wanted
            if before and is_settled and now - before.at < _LIST_ANYWAY_AFTER:
                return before
            return _Listed(times, since, now, wanted, _paths_in(folder, wanted))
        except OSError as error:
            self._note(error)
            return None

    def _look_at(self, path: str) -> File | None:
        try:
            file = _file_at(path)
        except OSError as error:
            self._note(error)
            return None
        before = self._files.get(path)
        return before if before and before[:_FACTS] == file[:_FACTS] else file

    def _note(self, error: OSError) -> None:
        if error.errno not in _ABSENT:
            self.fault = _cannot_read(error)


def _paths_in(folder: str, wanted: Collection[str]) -> dict[str, list[str]]:
    entries = os.listdir(folder) if any(map(glob.has_magic, wanted)) else []
    paths = {}
    for name in wanted:
        if glob.has_magic(name):
            names = _matching(entries, name)
        else:
            names = [name] if os.path.lexists(os.path.join(folder, name)) else []
        if names:
            paths[name] = [os.path.normpath(os.path.join(folder, each)) for each in names]
    return paths


def _matching(names: list[str], pattern: str) -> list[str]:
    """As in a shell, a wildcard passes over names that start with a dot."""
    matched = fnmatch.filter(names, pattern) if names else []
    return matched if pattern[0] == "." else [name for name in matched if name[0] != "."]


def _file_at(path: str) -> File:
    own = os.lstat(path)
    is_link = stat.S_ISLNK(own.st_mode)
    facts = os.stat(path) if is_link else own
    times = facts.st_mtime_ns, max(facts.st_ctime_ns, own.st_ctime_ns)
    linked = min(own.st_mtime_ns, own.st_ctime_ns) if is_link else None
    return File(facts.st_size, *times, facts.st_ino, stat.S_ISREG(facts.st_mode), time.monotonic(), linked)


def _cannot_read(error: OSError) -> str:
    return f"cannot read {_as_text(error.filename)}: {error.strerror}"


def _as_text(path: str) -> str:
    return os.fsencode(path).decode(errors="replace")


def found(path: str, secrets: Mapping[str, str]) -> End:
    """The end of a sensor. `secrets` has those in its pattern, each with what stands for it in a published value."""
    text = _as_text(path)
    shown = without(secrets, text)
    end = ending("exited", f"found {os.path.basename(shown)}", 0)
    end["values"] = {"file": shown}
    if shown != text:
        end["unmasked"] = {"file": _pattern_of(secrets).sub(lambda match: secrets[match[0]], text)}
    return end


def without(secrets: Collection[str], text: str) -> str:
    return _pattern_of(secrets).sub(MASKED, text) if secrets else text


def _pattern_of(texts: Collection[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(texts, key=len, reverse=True))))


def why_it_never_fires(
    parts: Sequence[tuple[str, str]], files: Mapping[str, tuple[File, bool]]
) -> str | None:
    """For a trigger whose pattern names a folder, and not what is in it."""
    if any(glob.has_magic(names) for _, names in parts) or any(file.is_regular for file, _ in files.values()):
        return None
    folder = next(filter(os.path.isdir, files), None)
    return folder and f"{_as_text(folder)} is a folder; to watch the files in it, end the pattern with /*"


class Asked(NamedTuple):
    """What a trigger watches."""

    root: str  # the workspace
    pattern: str
    parts: Sequence[Sequence[str]]  # of each pattern that its braces stand for


def listing(
    base: str,
    files: dict[str, tuple[File, bool]],
    exists: bool,
    differs_from: str,
    asked: Asked | None = None,
) -> End | None:
    """The end of a trigger's look, or None if nothing has changed. Each file comes with whether it is ready."""
    regular = sorted((path, file[:3], ready) for path, (file, ready) in files.items() if file.is_regular)
    # A file that is still being written is reported once, not at each look.
    summary = [(path, facts if ready else None) for path, facts, ready in regular]
    if (now := digest(ascii((exists, summary, base, asked)).encode(), 8)) == differs_from:
        return None
    end, base = ending("exited", exit_code=0), os.path.join(os.path.normpath(base), "")
    rows = [[path.removeprefix(base), *facts, ready] for path, facts, ready in regular]
    links = {path.removeprefix(base): file.linked for path, (file, _) in files.items() if file.linked}
    whole = {"digest": now, "clock": end["at"], "base": base, "exists": exists, "files": rows, "links": links}
    if asked:
        whole["scope"] = _scope(base, asked)
    if asked and not differs_from:  # the first look, which may be the first since an upgrade
        steps = os.path.normpath(os.path.join(glob.escape(base), asked.pattern)).split("/")
        whole["newly_matched"] = [
            path.removeprefix(base) for path, *_ in regular if not _matched_before(path, steps)
        ]
    end["values"] = {"listing": json.dumps(whole)}
    return end


def _scope(base: str, asked: Asked) -> tuple[str, str, list[str]]:
    """The workspace; and the base and the whole patterns, relative to that if they are within it."""
    root = os.path.normpath(asked.root)
    patterns = (os.path.normpath(os.path.join(as_text(base), *each)) for each in asked.parts)
    relative = [within(root, within(as_text(root), each)) for each in patterns]
    return root, within(root, os.path.normpath(base)), relative


def _matched_before(path: str, steps: list[str]) -> bool:
    """Before 0.3.0, each step of a pattern was read by `fnmatch` alone."""
    names = path.split("/")
    return len(names) == len(steps) and all(map(fnmatch.fnmatchcase, names, steps))


def listing_of_one(base: str, path: str) -> End | None:
    """At once. The path is not a pattern."""
    path, files = os.path.normpath(os.path.join(base, path)), {}
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            files[path] = _file_at(path), True
    except OSError as error:
        return ending("rejected", _cannot_read(error))
    return listing(base, files, exists=True, differs_from="")
