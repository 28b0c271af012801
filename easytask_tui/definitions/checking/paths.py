"""Checks the file patterns and the profiles that definitions name."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from easytask_tui.config import profiles
from easytask_tui.config.file_syntax import BadPattern, alternatives
from easytask_tui.config.placeholders import placeholders
from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.config.validation.wording import did_you_mean, quoted
from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.definitions.checking.draft import Draft

# What a shell or a regular expression gives a meaning, and a pattern takes as part of a name.
_ONLY_TEXT = (
    (re.compile(r"[?*+@!]\([^)]*\)|\([^)]*\|[^)]*\)"), "For one of several, write {a,b}."),
    (re.compile(r"\\."), "Put a sign in brackets to make it plain text, as in [*]. A space needs nothing."),
    (re.compile(r"\{[^{}]*,[^{}]*$"), "Close the brace."),
    (re.compile(r"(?<=,) [^{}]*\}"), "Leave out the space after the comma."),
)
_STARS_IN_A_NAME = re.compile(r"[^/{,]\*\*|\*\*[^/},]")


def pattern_problems(draft: Draft) -> Iterator[FileProblem]:
    for key, pattern in _patterns(draft):
        has = f'{draft.title} has the pattern {quoted(pattern)} in "{key}"'
        try:
            alternatives(pattern)
        except BadPattern as fault:
            yield draft.problem(key, f"{has}, which {fault}", "Use * or [...] in its place.")
        for form, remedy in _ONLY_TEXT:
            if match := form.search(pattern):
                yield draft.problem(key, f"{has}, where {quoted(match[0])} is only text", remedy, "warning")
        if _STARS_IN_A_NAME.search(pattern):
            remedy = 'For folders at any depth, give it a step of its own, as in "in/**/*.csv".'
            yield draft.problem(key, f"{has}, where ** means no more than *", remedy, "warning")


def disk_warnings(drafts: Iterable[Draft], root: Path) -> Iterator[FileProblem]:
    """Only warnings, since the disk may be otherwise by the time that a task runs."""
    profile_fault = cache(partial(_profile_fault, root))
    for draft in drafts:
        for each in filter(None, (draft, draft.defaults)):
            if "profile" in each.values and (found := profile_fault(each.values["profile"])):
                fault = f"{each.title} has the profile {quoted(each.values['profile'])}, which {found[0]}"
                yield each.problem("profile", fault, found[1], "warning")
        for key, pattern in _patterns(draft):
            if pattern.endswith("/") or _is_a_folder_here(draft, pattern, root):
                effect = "never fires" if key == "on_file" else "does not wait for the files in it"
                fault = f'{draft.title} has the folder {quoted(pattern)} in "{key}", so it {effect}'
                remedy = f"For the files in it, write {quoted(pattern.rstrip('/') + '/*')}."
                yield draft.problem(key, fault, remedy, "warning")


def _patterns(draft: Draft) -> Iterator[tuple[str, str]]:
    for key in ("on_file", "wait_for"):
        if isinstance(wait := draft.values.get(key), FileWait):
            yield key, wait.pattern


def _is_a_folder_here(draft: Draft, pattern: str, root: Path) -> bool:
    given = draft.defaults or draft
    if given.value_or_default("run_on_host") not in (None, "localhost"):
        return False
    steps = (given.value_or_default("cwd") or "", pattern)
    return os.path.isdir(os.path.join(root, *map(os.path.expanduser, steps)))


def _profile_fault(root: Path, name: str) -> tuple[str, str] | None:
    if not profiles.is_in_workspace(name) or any(placeholders(name)):
        return None
    for path in filter(os.path.isfile, profiles.places_for(name, str(root), str)):
        with suppress(OSError), open(path, "rb") as file:  # the task's user may have other rights
            return profiles.fault_in(file.read(profiles.MOST_READ))
        return None
    guess = did_you_mean(name, (each.name.removesuffix(".sh") for each in root.glob("profiles/*")))
    return (
        "is not in the workspace",
        guess or "Put it in profiles/. For a file on the task's host, give its whole path.",
    )
