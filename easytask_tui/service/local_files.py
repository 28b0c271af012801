"""The files of a trigger that can be looked at from here, with no host, profile or variable to ask."""

import glob
import os
import socket
from contextlib import suppress

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import FileWait, Job
from easytask_tui.engine.model.events import Refused
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.policy import Policy


def _folder_of(job: Job, workspace: Workspace, settings: Settings) -> str | None:
    trigger, policy = job.watcher, Policy.of(settings, machine=socket.gethostname())
    if trigger is None or job.listing_command:
        return None
    if not policy.is_here(trigger.run_on_host) or not _is_plain(trigger.cwd or ""):
        return None
    return os.path.normpath(os.path.join(workspace.root, trigger.cwd or ""))


def _is_plain(path: str) -> bool:
    return "${" not in path and not path.startswith("~")


def file_to_force(path: str, job: Job, workspace: Workspace, settings: Settings) -> str:
    """As an absolute path. It may wait for a slow file system."""
    folder = _folder_of(job, workspace, settings)
    if folder is None and job.watcher and not job.listing_command and not os.path.isabs(path):
        raise Refused(f"give the whole path of the file, as it is on the host of {job.name}")
    whole = os.path.normpath(os.path.join(folder or "", path))
    if folder and not os.path.isfile(whole):
        raise Refused(f"there is no file {whole}")
    return whole


def unknown_files(job: JobState, workspace: Workspace, settings: Settings) -> list[str] | None:
    """None if only its watcher can tell."""
    folder, trigger = _folder_of(job.definition, workspace, settings), job.definition.watcher
    wait = trigger and trigger.wait_for
    if not (folder and job.watch and isinstance(wait, FileWait) and _is_plain(wait.pattern)):
        return None
    unknown = []
    for match in sorted(glob.glob(wait.pattern, root_dir=folder)):
        path = os.path.normpath(os.path.join(folder, match))
        known = job.watch.known.get(path.removeprefix(os.path.join(folder, "")))
        with suppress(OSError):
            facts = os.stat(path)
            if os.path.isfile(path) and (known is None or known[:2] != (facts.st_size, facts.st_mtime_ns)):
                unknown.append(path)
    return unknown
