"""Sending one event, or its dry run, and printing the answers."""

from collections.abc import Sequence
from contextlib import ExitStack
from datetime import date
from typing import Annotated, Any

import typer

from easytask_tui.cli.context import place_of
from easytask_tui.cli.output import Exit, Format, print_data, tell
from easytask_tui.cli.selecting import option_from_filter, selected
from easytask_tui.cli.switching import saving
from easytask_tui.cli.unloaded import reload_hint, tell_if_not_loaded
from easytask_tui.cli.zones import tell_zone_of_at
from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender
from easytask_tui.service.remedies import answer_record, suggestion

_STARTING = (Verb.FORCE_RUN_TASK, Verb.RERUN_TASK, Verb.BACKFILL)
_RUN_OPTIONS = ("run_id", "at", "run_date", "all_runs")
_REFRESHING = (Verb.REFRESH_TASK_DEFINITION, Verb.REFRESH_TASK_GROUP_DEFINITION)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what it would start, and send nothing.")]


def send(
    context: typer.Context,
    output: Format,
    dry_run: bool,
    verb: Verb,
    targets: Sequence[str] | None = None,
    wait: bool = False,
    save: bool = False,
    **options: Any,
) -> None:
    options = {
        name: value.isoformat() if isinstance(value, date) else value
        for name, value in options.items()
        if value is not None
    }
    names_a_run = not options.keys().isdisjoint(_RUN_OPTIONS)
    targets = selected(context, verb, targets or (), names_a_run=names_a_run, by_name=save)
    if option := option_from_filter(context):
        options[option] = True
    if dry_run:
        from easytask_tui.cli.dry_run import show_dry_run

        show_dry_run(context, output, {"event": verb, "targets": targets, **options})
        return
    place = place_of(context)
    with ExitStack() as files:
        accepted: set[str] = set()
        if save:
            accepted = files.enter_context(saving(context, targets, is_on=verb is Verb.ENABLE_TASK))
        answers = Sender(place, "cli").send(verb, targets, **options)
        accepted.update(each.target for each in answers if each.accepted and each.target)
    if output is Format.TABLE:
        for answer in answers:
            told = answer.reason if answer.accepted else f"refused: {answer.reason}"
            tell(f"{answer.target}: {told}" if answer.target else told)
            if answer.offer:
                tell(f"  {suggestion(answer.offer)}")
    else:
        print_data([{"event": verb, **answer_record(answer)} for answer in answers], output)
    tell_zone_of_at(context, options.get("at"), answers)
    if verb in _STARTING and any(answer.accepted for answer in answers):
        tell_if_not_loaded(place)
    if wait:
        from easytask_tui.cli.wait_progress import wait_for

        wait_for(context, answers)
    if not all(answer.accepted for answer in answers):
        if verb not in _REFRESHING and (hint := reload_hint(context, targets)):
            tell(hint)
        raise typer.Exit(Exit.FAILED)
