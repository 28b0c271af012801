"""The time zone of each loaded job, without building its definition."""

from collections.abc import Sequence
from contextlib import suppress
from zoneinfo import ZoneInfo

from sqlalchemy import select

from easytask_tui.config.machine_zone import Zone
from easytask_tui.config.settings import settings_from_store
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.values import zone_name
from easytask_tui.store.facts import has_text
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import DEFINITION, JOB

_MOST_LISTED = 500  # for more jobs, it reads all of them


def job_zones(reader: Reader, names: Sequence[str]) -> dict[str, Zone]:
    """By the full name of a group, a task or an item. Any other name gets the workspace's zone."""
    if not names:
        return {}
    jobs = {name: name.partition("/")[0] for name in names}
    query = select(JOB.c.name, DEFINITION.c.document).join(DEFINITION, JOB.c.version == DEFINITION.c.version)
    if len(wanted := set(jobs.values())) <= _MOST_LISTED:
        query = query.where(JOB.c.name.in_(wanted))
    own = {}
    for job, document in reader.fetch(query.where(has_text(DEFINITION.c.document, '"timezone": "'))):
        with suppress(BadValue, KeyError):  # this machine may no longer know it
            own[job] = ZoneInfo(zone_name(document["timezone"]))
    usual = settings_from_store(reader.scheduler().settings).zone  # `archive` is slow to import
    return {name: own.get(job, usual) for name, job in jobs.items()}
