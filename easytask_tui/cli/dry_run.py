"""What `--dry-run` prints for an event. Imported only for one."""

from typing import Any

import typer
from pydantic import ValidationError

from easytask_tui.cli.context import now_of, place_of, reads_of
from easytask_tui.cli.output import Exit, Format, lines_of, print_data, print_records, tell
from easytask_tui.cli.zones import tell_zone_of_at
from easytask_tui.console.operating.summary import summary_of
from easytask_tui.service.api import dry_run
from easytask_tui.service.api.requests import EventRequest, explain
from easytask_tui.service.remedies import suggestion
from easytask_tui.service.transport import BadRequest


def show_dry_run(context: typer.Context, output: Format, body: dict[str, Any]) -> None:
    try:
        request = EventRequest.model_validate(body)
        result = dry_run.ask(place_of(context), reads_of(context), request, now_of(context))
    except (ValidationError, BadRequest) as invalid:
        tell(explain(invalid) if isinstance(invalid, ValidationError) else str(invalid))
        raise typer.Exit(Exit.FAILED) from None
    found, record = result.preview, result.as_json()
    if output is Format.TABLE:
        for summary_line in summary_of(found):
            print(summary_line.words)
        for answer in found.answers:
            verdict = "would be accepted" if answer.accepted else "would be refused"
            print(lines_of(f"{answer.target or request.event}: {verdict}: {answer.reason}"))
            if answer.offer:
                print(lines_of(f"  {suggestion(answer.offer)}"))
        for line in result.differences:
            print(lines_of(line))
        effects = [each | {"when": "at once" if each["at_once"] else "later"} for each in record["effects"]]
        print_records(effects, output, ["when", "name", "does", "run_date", "detail"])
        if found.stale:
            print(f"Ran on the old result, and would be left stale: {', '.join(found.stale)}")
        stale = set(found.stale)
        if others := [name for name in found.ran_on_the_old_result if name not in stale]:
            print(f"Ran on the old result, and would not run again: {', '.join(others)}")
        supposing = (
            " What comes later supposes that every task succeeds."
            if any(not each.at_once for each in found.effects)
            else ""
        )
        tell(f"Nothing was sent.{supposing}")
    else:
        print_data(record, output)
    tell_zone_of_at(context, body.get("at"), found.answers)
    if not all(answer.accepted for answer in found.answers):
        raise typer.Exit(Exit.FAILED)
