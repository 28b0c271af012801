"""`easytask events list`, `get` and `ack`: reading the audit trail."""

from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import Id, Limit, past_moment, past_option
from easytask_tui.cli.context import now_of, reads_of
from easytask_tui.cli.output import Format, Output, lines_of, print_data, print_records
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.service.reports import event_of

if TYPE_CHECKING:
    from easytask_tui.store.records import EventRecord

app = typer.Typer()


@app.command("list")
def list_events(
    context: typer.Context,
    since: Annotated[str | None, past_option("Only from this time.")] = None,
    until: Annotated[str | None, past_option("Only up to this time.")] = None,
    actor: Annotated[str | None, typer.Option(metavar="USER", help="Only what this user sent.")] = None,
    target: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Only what was sent to this task or group, reached it, or changed its definition.",
        ),
    ] = None,
    limit: Limit = None,
    output: Output = Format.TABLE,
) -> None:
    """List events, oldest first, with who sent them and the answer."""
    from easytask_tui.store.database import NoStore

    reads = reads_of(context)

    def moment(option: str, text: str | None) -> float | None:
        return None if text is None else past_moment(option, text, reads.about().zone, now_of(context))

    try:
        first, last = moment("--since", since), moment("--until", until)
        name = target and reads.audited_name(target)
        chosen = reads.events(since=first, until=last, actor=actor, target=name, limit=limit)
        records = [event_of(record) for record in chosen]
    except NoStore:
        records = []
    columns = ["id", "at", "event", "target", "actor", "origin", "accepted", "reason", "note"]
    print_records(
        records, output, columns, "No such events." if since or until or actor or target else "No events yet."
    )


@app.command()
def get(context: typer.Context, event_id: Id, output: Output = Format.TABLE) -> None:
    """Print one event in full."""
    print_data(event_of(_stored(context, event_id)), output)


@app.command()
def ack(context: typer.Context, event_id: Id, output: Output = Format.TABLE) -> None:
    """Print the scheduler's answer to an event."""
    record = _stored(context, event_id)
    if output is Format.TABLE:
        print(lines_of(f"{'accepted' if record.accepted else 'refused'}: {record.reason}"))
    else:
        print_data(
            {key: event_of(record)[key] for key in ("id", "event", "target", "accepted", "reason")}, output
        )


def _stored(context: typer.Context, event_id: int) -> "EventRecord":
    record = reads_of(context).event(event_id)
    if record is None:
        raise WorkspaceError(f"no event has the id {event_id}; `easytask events list` lists them")
    return record
