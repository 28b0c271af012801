"""The time zone of each loaded job, without building its definition."""

from collections.abc import Collection
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.values import is_blank, zone_name
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import DEFINITION, JOB

_MOST_LISTED = 500  # for more jobs, it reads all of them


def job_zones(reader: Reader, names: Collection[str]) -> dict[str, ZoneInfo]:
    """By the full name of a group, a task or an item. Any other name gets the workspace's zone."""
    if not names:
        return {}
    jobs = {name: name.partition("/")[0] for name in names}
    written = func.json_extract(DEFINITION.c.document, "$.timezone")
    query = select(JOB.c.name, written).join(DEFINITION, JOB.c.version == DEFINITION.c.version)
    if len(wanted := set(jobs.values())) <= _MOST_LISTED:
        query = query.where(JOB.c.name.in_(wanted))
    own = {job: ZoneInfo(zone_name(zone)) for job, zone in reader.fetch(query) if not is_blank(zone)}
    usual = Settings.model_validate(reader.scheduler().settings or {}).zone  # `archive` is slow to import
    return {name: own.get(job, usual) for name, job in jobs.items()}
