"""What jobs need of a scheduler's machine beside their definitions: the workspace's profiles, and variables."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypedDict

from easytask_tui.config.placeholders import filled_so_far, name_facts
from easytask_tui.config.profiles import is_in_workspace, places_for
from easytask_tui.config.secrets import variable_of
from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.engine.explain.phrases import some
from easytask_tui.runners.order import FROM_VARIABLE


class Supplies(TypedDict):
    """Of what is needed, the part that one machine has."""

    profiles: dict[str, str]  # a digest of each
    variables: list[str]


class NeededSupplies(NamedTuple):
    profiles: frozenset[str]
    variables: frozenset[str]

    @classmethod
    def of(cls, catalogue: Catalogue, settings: Settings) -> "NeededSupplies":
        urls = settings.broker, settings.heartbeat, *settings.notifiers.values()
        variables = {*settings.pass_env, *filter(None, map(variable_of, filter(None, urls)))}
        profiles = set()
        watchers = (job.watcher for job in catalogue.jobs.values() if job.watcher)
        for task in (*catalogue.tasks(), *watchers):
            if task.profile and is_in_workspace(task.profile):
                profiles.add(filled_so_far(task.profile, name_facts(task.name, task.tid)))
            if task.run_on_host is None:
                sources = (each for each in task.secrets.values() if each.startswith(FROM_VARIABLE))
                variables.update(each.removeprefix(FROM_VARIABLE) for each in sources)
        return cls(frozenset(profiles), frozenset(variables))

    def found_in(self, root: Path) -> Supplies:
        digests = {name: digest for name in self.profiles if (digest := _digest_of(name, root))}
        return Supplies(profiles=digests, variables=sorted(filter(os.environ.get, self.variables)))


def _digest_of(profile: str, root: Path) -> str | None:
    for path in places_for(profile, str(root), str):
        with suppress(OSError, ValueError):
            return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    return None


def lacking(standby: Supplies, leader: Supplies) -> str | None:
    if unset := [f"${name}" for name in leader["variables"] if name not in standby["variables"]]:
        return f"this standby lacks {some(unset)}, which the leader has; set that, and start it again"
    other = [name for name, digest in leader["profiles"].items() if standby["profiles"].get(name) != digest]
    if other:
        return f"this standby's profiles differ from the leader's; copy them there: {some(sorted(other))}"
    return None
