"""`easytask problems` and `easytask ack`: what needs a person."""

from typing import Annotated

import typer

from easytask_tui.cli.arguments import Note
from easytask_tui.cli.context import reads_of
from easytask_tui.cli.output import Format, Output, print_records
from easytask_tui.cli.sending import DryRun, send
from easytask_tui.cli.zones import zones_of
from easytask_tui.engine.model.events import Verb
from easytask_tui.service import reports

app = typer.Typer()


@app.command()
def problems(context: typer.Context, output: Output = Format.TABLE) -> None:
    """List what needs a person. Each stays until it is fixed or acknowledged."""
    from easytask_tui.store.database import NoStore

    reads = reads_of(context)
    try:
        found = reads.open_problems()
    except NoStore:
        found = []
    named = reads.ids_named_by([each.id for each in found]) if output is not Format.TABLE else {}
    records = [reports.problem_of(each, (own for own, _ in named.get(each.id, ()))) for each in found]
    columns = ["id", "kind", "name", "run_id", "since", "count", "summary"]
    print_records(records, output, columns, "No problems.", zones_of(context, records, output))


@app.command()
def ack(
    context: typer.Context,
    ids: Annotated[
        list[int] | None, typer.Argument(metavar="ID...", help="From `easytask problems`.")
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every open problem.")] = False,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Acknowledge problems: they leave the list, and their reminders stop."""
    if bool(ids) == every:
        raise typer.BadParameter("give the ids of problems, or --all")
    send(context, output, dry_run, Verb.ACKNOWLEDGE, [str(each) for each in ids or ()], all=every, note=note)
