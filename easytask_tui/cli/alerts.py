"""`easytask alerts`: what was sent, and whether it would arrive."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import Limit
from easytask_tui.cli.context import now_of, place_of, reads_of, with_a_scheduler
from easytask_tui.cli.output import Exit, Format, Output, print_records
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender
from easytask_tui.service.reports import iso

if TYPE_CHECKING:
    from easytask_tui.store.records import Delivery

app = typer.Typer(help="List alerts, and send a test.", no_args_is_help=True)

_TEST_TIMEOUT = 90


@app.command("list")
def list_alerts(context: typer.Context, limit: Limit = None, output: Output = Format.TABLE) -> None:
    """List alerts, oldest first, with how the delivery of each stands."""
    _show(reads_of(context).deliveries(limit), output)


@app.command()
def test(
    context: typer.Context,
    notifier: Annotated[str | None, typer.Argument(help="Default: every notifier.")] = None,
    output: Output = Format.TABLE,
) -> None:
    """Have the scheduler send a test alert, and exit with 0 if it arrives."""
    with_a_scheduler(context)
    place, reads = place_of(context), reads_of(context)
    began = now_of(context)
    (answer,) = Sender(place, "cli").send(Verb.TEST_ALERT, name=notifier)
    if not answer.accepted:
        raise WorkspaceError(f"refused: {answer.reason}")
    while True:
        tests = [each for each in reads.deliveries(1000) if each.status == "TEST" and each.at >= began]
        if all(each.due_at is None for each in tests) or now_of(context) > began + _TEST_TIMEOUT:
            break
        time.sleep(0.1)
    _show(tests, output)
    if not tests or not all(each.outcome == "delivered" for each in tests):
        raise typer.Exit(Exit.FAILED)


def _show(deliveries: list["Delivery"], output: Format) -> None:
    records = [
        each._asdict()
        | {
            "at": iso(each.at),
            "due_at": iso(each.due_at),
            "delivered_at": iso(each.delivered_at),
            "delivery": each.outcome,
        }
        for each in deliveries
    ]
    print_records(
        records, output, ["id", "at", "notifier", "delivery", "tries", "subject", "error"], "No alerts."
    )
