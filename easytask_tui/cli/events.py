"""`easytask events`: sending events, and reading the audit trail."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from easytask_tui.cli.arguments import Limit, Note, RunDate, Targets, reader_of, workspace_of
from easytask_tui.cli.output import Exit, Format, Output, iso, print_data, print_records, tell
from easytask_tui.engine.events import Verb
from easytask_tui.service.client import Sender

if TYPE_CHECKING:
    from easytask_tui.store.records import EventRecord

app = typer.Typer(help="Send events to the scheduler, and list them.", no_args_is_help=True)


def send(
    context: typer.Context, output: Format, verb: Verb, targets: Sequence[str] = (), **options: Any
) -> None:
    options = {
        name: value.isoformat() if isinstance(value, date) else value for name, value in options.items()
    }
    answers = Sender(workspace_of(context), "cli").send(verb, targets, **options)
    if output is Format.TABLE:
        for answer in answers:
            told = answer.reason if answer.accepted else f"refused: {answer.reason}"
            tell(f"{answer.target}: {told}" if answer.target else told)
    else:
        print_data([{"event": verb, **asdict(answer)} for answer in answers], output)
    if not all(answer.accepted for answer in answers):
        raise typer.Exit(Exit.FAILED)


@app.command()
def force_run(
    context: typer.Context,
    targets: Targets,
    run_date: RunDate = None,
    alone: Annotated[
        bool, typer.Option("--alone", help="Run a member so that it affects nothing else.")
    ] = False,
    note: Note = None,
    output: Output = Format.TABLE,
) -> None:
    """Start now, whatever the schedule, dependency, freeze or slots."""
    send(context, output, Verb.FORCE_RUN_TASK, targets, run_date=run_date, alone=alone, note=note)


def _on_a_run(name: str, verb: Verb, help_text: str) -> None:
    @app.command(name, help=help_text)
    def command(
        context: typer.Context,
        targets: Targets,
        run_date: RunDate = None,
        note: Note = None,
        output: Output = Format.TABLE,
    ) -> None:
        send(context, output, verb, targets, run_date=run_date, note=note)


def _on_the_scheduler(name: str, verb: Verb, help_text: str) -> None:
    @app.command(name, help=help_text)
    def command(context: typer.Context, note: Note = None, output: Output = Format.TABLE) -> None:
        send(context, output, verb, note=note)


_on_a_run("freeze", Verb.FREEZE_TASK, "Let nothing of it start for the rest of the day, or on a date.")
_on_a_run("unfreeze", Verb.UNFREEZE_TASK, "Lift a freeze.")
_on_a_run("terminate", Verb.TERMINATE_TASK, "Stop it, or cancel it if it is waiting.")
_on_the_scheduler("enable-debug", Verb.ENABLE_DEBUG, "Log each dependency evaluation, event and launch.")
_on_the_scheduler("disable-debug", Verb.DISABLE_DEBUG, "Go back to the ordinary log.")


@app.command("list")
def list_events(context: typer.Context, limit: Limit = None, output: Output = Format.TABLE) -> None:
    """List events, oldest first, with who sent them and the answer."""
    records = [_shown(record) for record in reader_of(context).events(limit)]
    print_records(
        records, output, ["id", "at", "event", "target", "actor", "origin", "accepted", "reason", "note"]
    )


def _shown(record: "EventRecord") -> dict[str, Any]:
    return record._asdict() | {"at": iso(record.at)}
