"""The reads of what the store keeps as it was given: parameters, definitions and settings."""

from collections.abc import Iterable, Sequence
from datetime import date, time
from typing import NamedTuple
from zoneinfo import ZoneInfo

from easytask_tui.config.machine_zone import Zone
from easytask_tui.config.sensitive import shown_definition, shown_values
from easytask_tui.config.settings import settings_from_store
from easytask_tui.definitions.states import State
from easytask_tui.service.reading.read import Local
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import DefinitionRecord, RunRecord


def _not_secret(reader: Reader) -> Sequence[str]:
    return list((reader.scheduler().settings or {}).get("not_secret", ()))


def _masked(reader: Reader, found: Iterable[RunRecord]) -> list[RunRecord]:
    records = list(found)
    not_secret = _not_secret(reader) if any(run.params for run in records) else ()
    return [
        run._replace(params=shown_values(run.params, not_secret)) if run.params else run for run in records
    ]


def run(reader: Reader, run_id: int) -> RunRecord | None:
    """A task run or a run."""
    return next(iter(_masked(reader, filter(None, [reader.run(run_id)]))), None)


def runs(
    reader: Reader,
    name: str | None = None,
    *,
    run_date: date | None = None,
    state: State | None = None,
    limit: int | None = None,
    with_items: bool = False,
) -> list[RunRecord]:
    """As `history` lists them."""
    return _masked(
        reader, reader.runs(name, run_date=run_date, state=state, limit=limit, with_items=with_items)
    )


def open_runs(reader: Reader, job: str, also: Sequence[int]) -> list[RunRecord]:
    """The oldest first, with those of `also` that are the job's."""
    found = reader.whole_runs([*also, *reader.ids_of_open_runs(job)])
    return _masked(reader, (each for each in found if each.name == job))


def members_of(reader: Reader, run_id: int) -> list[RunRecord]:
    return _masked(reader, reader.members_of(run_id))


def items_of(reader: Reader, task_run_id: int) -> list[RunRecord]:
    return _masked(reader, reader.items_of(task_run_id))


def definition(reader: Reader, job: str) -> DefinitionRecord | None:
    found = reader.definition(job)
    return found and found._replace(document=shown_definition(found.document, _not_secret(reader)))


class About(NamedTuple):
    name: str  # of the workspace's folder
    zone: Zone
    embed: bool


def about(local: Local) -> About:
    settings = settings_from_store(local.scheduler().settings)
    return About(local.workspace.root.name, settings.zone, settings.embed)


def days_of(reader: Reader, jobs: Sequence[str]) -> dict[str, tuple[Zone, time]]:
    """Each job's time zone, and when its day starts."""
    from easytask_tui.config.validation.fields import validate
    from easytask_tui.definitions.fields.models import ScheduleFields  # the first rows need none of it

    settings, days = settings_from_store(reader.scheduler().settings), {}
    for job in jobs:
        written = found.document if (found := reader.definition(job)) else {}
        own, _ = validate(
            ScheduleFields, {key: written[key] for key in ("timezone", "day_starts") if key in written}
        )
        zone = ZoneInfo(own["timezone"]) if "timezone" in own else settings.zone
        days[job] = zone, own.get("day_starts", settings.day_starts)
    return days
