"""`--at` is read in a job's own zone, so tables show the times of a job in that zone too."""

from collections.abc import Iterable, Mapping
from datetime import datetime, tzinfo
from typing import Any

import typer

from easytask_tui.cli.arguments import reader_of
from easytask_tui.cli.output import Format, is_in_another_zone, tell
from easytask_tui.engine.model.events import Answer


def zones_of(
    context: typer.Context, records: Iterable[Mapping[str, Any]], output: Format
) -> Mapping[str, tzinfo]:
    """For `print_records`. JSON and YAML need none, as their times have an offset."""
    from easytask_tui.store.zones import job_zones

    return job_zones(reader_of(context), {each["name"] for each in records} if output is Format.TABLE else ())


def tell_zone_of_at(context: typer.Context, at: str | None, answers: Iterable[Answer]) -> None:
    """The time may have come from a clock or a log that is in this terminal's zone."""
    if at is None:
        return
    from easytask_tui.store.zones import job_zones

    names = [answer.target for answer in answers if answer.target]
    for zone in dict.fromkeys(job_zones(reader_of(context), names).values()):
        if is_in_another_zone(datetime.now(zone)):
            tell(f"--at {at.removesuffix(':00')} is read in {zone}, the job's own zone.")
