"""A dry run: a request is decided as the live scheduler would decide it, on a copy made from the store."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from pydantic import TypeAdapter

from easytask_tui.config.settings import Settings, with_secrets
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.engine.model.events import Answer, Event
from easytask_tui.engine.simulate.preview import Preview, preview
from easytask_tui.schedule.days import Instant
from easytask_tui.service import engine_copy, presence, renaming, server
from easytask_tui.service.api import reload_plan
from easytask_tui.service.api.deciding import Decider
from easytask_tui.service.api.requests import EventRequest
from easytask_tui.service.reading.read import Local, Read, ReadSet
from easytask_tui.service.roles import ApiCaller, local_caller
from easytask_tui.service.server import Place
from easytask_tui.store.archive import Archive, loaded_settings
from easytask_tui.store.database import Location
from easytask_tui.store.reader import Reader

_LINES_OF_DETAIL = 200
_HEALTH_TIMEOUT = 1.0


@dataclass(frozen=True, slots=True)
class DryRun:
    preview: Preview
    differences: list[str]  # what it would load from the files, as lines to show

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = TypeAdapter(Preview).dump_python(self.preview, mode="json")
        accepted = all(answer.accepted for answer in self.preview.answers)
        return found | {"dry_run": True, "accepted": accepted, "differences": self.differences}


class _Copy:
    """A `SchedulerState` that starts, stores and sends nothing."""

    def __init__(
        self,
        workspace: Workspace,
        reader: Reader,
        settings: Settings,
        store_error: str | None,
        around: list[str] | None,
        now: Instant,
    ) -> None:
        self.workspace, self.settings, self.store_error = workspace, settings, store_error
        self._archive = Archive(reader, settings)
        self.engine = self._archive.engine(engine_copy.policy_of(settings), now, around)

    @cached_property
    def catalogue(self) -> Catalogue:
        return self._archive.catalogue()

    def submit(self, event: Event) -> Answer:
        return self.engine.submit(event, self.engine.now)

    def reload(self, catalogue: Catalogue, settings: Settings, fingerprint: str | None) -> None:
        as_loaded = renaming.with_loaded_names(self.engine, catalogue, settings)
        self.catalogue, self.settings = catalogue, settings
        self.engine.policy = replace(engine_copy.policy_of(settings), only=self.engine.policy.only)
        self.engine.load(as_loaded, self.engine.now)

    def set_debug(self, on: bool) -> None:
        pass

    def send_test_alert(self, notifier: str, actor: str) -> None:
        pass


def run(
    workspace: Workspace,
    store: Location,
    settings: Settings,
    store_error: str | None,
    request: EventRequest,
    caller: ApiCaller,
    now: Instant,
    then: Sequence[EventRequest] = (),
    *,
    has_other_files: bool = False,
) -> DryRun:
    """Slow. It has its own connection to the store, so that any thread may call it."""
    with closing(Reader(store)) as reader:
        copy = _Copy(workspace, reader, settings, store_error, _jobs_needed(reader, [request, *then]), now)
        earlier = reader.events_with_key(caller.name, request.key) if request.key else []
        decider = Decider(copy, request, caller, earlier, has_other_files=has_other_files)
        decider.read_files()
        events = [*decider.events, *(event for each in then for event in each.events(caller.name, settings))]
        found = preview(copy.engine, events, engine_copy.as_usual(reader, copy.engine.jobs), decider.decide)
    loads = (each for each in decider.reloads.values() if isinstance(each, reload_plan.Reload))
    lines = (line for each in loads for line in each.details(_LINES_OF_DETAIL))
    return DryRun(
        replace(found, answers=decider.final_answers(found.answers)), [*islice(lines, _LINES_OF_DETAIL)]
    )


def ask(
    place: Place, reads: ReadSet, request: EventRequest, now: Instant, then: Sequence[EventRequest] = ()
) -> DryRun:
    """For the CLI and the console. With no scheduler, it says what one with the stored definitions would do.

    `then` is further requests to be sent next: the same event, for targets that need other options.
    """
    health = presence.probe(place, _HEALTH_TIMEOUT)
    bodies = [each.model_dump(mode="json", by_alias=True, exclude_defaults=True) for each in (request, *then)]
    if not (health.is_alive and request.event in reload_plan.VERBS):
        return _DryRuns(reads.form).dry_run(bodies, health.store_error, now)
    # Only the scheduler need be able to read the files, and only it has the secrets that were loaded.
    reply = server.request(place, "/events", bodies[0] | {"dry_run": True})
    if "answers" not in reply:
        raise WorkspaceError(reply["reason"])
    return DryRun(TypeAdapter(Preview).validate_python(reply), reply.get("differences", []))


def _from_the_store(
    local: Local, bodies: list[dict[str, Any]], store_error: str | None, now: Instant
) -> DryRun:
    workspace = local.workspace
    first, *then = map(EventRequest.model_validate, bodies)
    settings = with_secrets(loaded_settings(local), workspace)
    caller = local.client or local_caller(os.geteuid(), "cli", workspace.owner, settings)
    return run(workspace, local.store, settings, store_error, first, caller, now, then)


class _DryRuns(ReadSet):
    dry_run = Read(_from_the_store)


def _jobs_needed(reader: Reader, requests: Sequence[EventRequest]) -> list[str] | None:
    """None is all of them."""
    for each in requests:
        names_jobs = each.all_targets and Event.kinds[each.event].names_work
        if each.event in reload_plan.VERBS or not names_jobs:
            return None
    return engine_copy.jobs_of(reader, [target for each in requests for target in each.all_targets])
