"""A dry run of any request: the engine's events on a copy of it, and refreshes by reading the files."""

import time
from dataclasses import asdict
from typing import Any

from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.differences import compare
from easytask_tui.engine.model.events import Answer, Refused, Verb
from easytask_tui.engine.simulate.preview import Preview
from easytask_tui.service import engine_copy
from easytask_tui.service.api.refreshing import name_to_refresh, read_for
from easytask_tui.service.api.requests import EventRequest
from easytask_tui.store.archive import loaded_catalogue, loaded_settings
from easytask_tui.store.reader import Reader

_LINES_OF_DETAIL = 200


def rehearse(workspace: Workspace, reader: Reader, request: EventRequest, actor: str) -> Preview:
    if request.event in (Verb.ENABLE_DEBUG, Verb.DISABLE_DEBUG, Verb.TEST_ALERT):
        return Preview([Answer(accepted=True, reason="it changes no task")], [], [])
    if request.event.startswith("REFRESH"):
        targets: list[str | None] = [*request.all_targets] or [None]
        return Preview([_refresh(workspace, reader, request.event, target) for target in targets], [], [])
    try:
        return engine_copy.what_if(reader, request, actor, time.time())
    except Refused as refused:
        return Preview([Answer(accepted=False, reason=str(refused))], [], [])


def _refresh(workspace: Workspace, reader: Reader, verb: Verb, target: str | None) -> Answer:
    settings, catalogue = loaded_settings(reader), loaded_catalogue(reader)
    try:
        name = name_to_refresh(verb, target, catalogue.names())
        found = compare(catalogue, read_for(verb, name, workspace, settings, catalogue)[0])
    except Refused as refused:
        return Answer(accepted=False, reason=str(refused), target=target)
    return Answer(
        accepted=True, reason="\n".join([found.summary(), *found.details(_LINES_OF_DETAIL)]), target=name
    )


def as_json(preview: Preview) -> dict[str, Any]:
    effects = [asdict(effect) | {"run_date": effect.run_date.isoformat()} for effect in preview.effects]
    accepted = all(answer.accepted for answer in preview.answers)
    return asdict(preview) | {"dry_run": True, "accepted": accepted, "effects": effects}
