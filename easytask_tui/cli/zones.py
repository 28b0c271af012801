"""`--at` is read in a job's own zone, so tables show the times of a job in that zone too."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo
from typing import Any

import typer

from easytask_tui.cli.context import reads_of
from easytask_tui.cli.output import Format, is_in_another_zone, tell
from easytask_tui.engine.model.events import Answer


def zones_of(
    context: typer.Context, records: Iterable[Mapping[str, Any]], output: Format
) -> Mapping[str, tzinfo]:
    """For `print_records`. JSON and YAML need none, as their times have an offset."""
    names = list({each["name"] for each in records}) if output is Format.TABLE else []
    return zones_by_name(context, names) if names else {}


def zones_by_name(context: typer.Context, names: Sequence[str]) -> dict[str, tzinfo]:
    """It asks only for their jobs, which are far fewer."""
    zones = reads_of(context).zones_of(list({name.partition("/")[0] for name in names}))
    return {name: zones[name.partition("/")[0]] for name in names}


def tell_zone_of_at(context: typer.Context, at: str | None, answers: Iterable[Answer]) -> None:
    """The time may have come from a clock or a log that is in this terminal's zone."""
    if at is None:
        return
    names = [answer.target for answer in answers if answer.target]
    for zone in dict.fromkeys(zones_by_name(context, names).values()):
        if is_in_another_zone(datetime.now(zone)):
            tell(f"--at {at.removesuffix(':00')} is read in {zone}, the job's own zone.")
