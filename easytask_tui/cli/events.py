"""`easytask events`: a command for each event."""

from datetime import date
from typing import Annotated, Any

import typer

from easytask_tui.cli import audit
from easytask_tui.cli.arguments import (
    AllRuns,
    At,
    File,
    Line,
    Note,
    Params,
    Repeat,
    RunDate,
    RunId,
    Targets,
    naming,
    read_date,
    read_file,
    read_params,
    read_state,
    run_options,
)
from easytask_tui.cli.context import place_of
from easytask_tui.cli.output import Format, Output
from easytask_tui.cli.selecting import WithFilter
from easytask_tui.cli.sending import DryRun, send
from easytask_tui.engine.model.events import ADHOC_FIELDS, Verb

app = typer.Typer(cls=WithFilter, help="Send events to the scheduler, and list them.", no_args_is_help=True)

RunTargets = Annotated[
    list[str] | None, naming("TARGET...", "Names or ids of groups or tasks. With --run, none is needed.")
]


Parallel = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="So many runs at once, beside those of today's triggers."),
]
Except = Annotated[
    list[str] | None, typer.Option("--except", metavar="NAME", help="What --downstream leaves as it is.")
]
Wait = Annotated[bool, typer.Option("--wait", help="Show the progress, and exit with 0 only if all succeed.")]


def _date_option(name: str, help_text: str) -> Any:
    return typer.Option(name, parser=read_date, metavar="YYYYMMDD", help=help_text)


@app.command()
def force_run(
    context: typer.Context,
    targets: RunTargets = None,
    run_id: RunId = None,
    at: At = None,
    run_date: RunDate = None,
    all_runs: AllRuns = False,
    alone: Annotated[
        bool, typer.Option("--alone", help="Run a task so that it affects nothing else.")
    ] = False,
    params: Params = None,
    file: File = None,
    line: Line = None,
    repeat: Repeat = None,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Start now, whatever the schedule, dependency, freeze or slots."""
    run = run_options(targets, run_id, at, run_date, all_runs)
    send(
        context,
        output,
        dry_run,
        Verb.FORCE_RUN_TASK,
        targets,
        **run,
        alone=alone,
        params=read_params(params),
        file=read_file(file, place_of(context)),
        line=line,
        repeat=repeat,
        note=note,
    )


@app.command()
def rerun(
    context: typer.Context,
    targets: RunTargets = None,
    run_id: RunId = None,
    at: At = None,
    run_date: RunDate = None,
    all_runs: AllRuns = False,
    downstream: Annotated[
        bool, typer.Option("--downstream", help="Then all that ran on it in other groups, in order.")
    ] = False,
    stale: Annotated[
        bool, typer.Option("--stale", help="Only what is stale: in the chosen run, or else in every run.")
    ] = False,
    file: Annotated[
        str | None,
        typer.Option("--file", metavar="PATH", help="For `on_file`: where that run's file is now."),
    ] = None,
    first: Annotated[
        date | None, _date_option("--from", "Every run from this run date, and all of each.")
    ] = None,
    last: Annotated[date | None, _date_option("--to", "The last run date.")] = None,
    parallel: Parallel = None,
    latest_definition: Annotated[
        bool,
        typer.Option(
            "--latest-definition", help="With the members that are loaded now; new and changed ones run."
        ),
    ] = False,
    repeat: Repeat = None,
    excepted: Except = None,
    wait: Wait = False,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Run a task again, or what failed in a group.

    What follows it in its group runs again too. For a group, so do its stale members.
    """
    run = run_options(targets, run_id, at, run_date, all_runs)
    keywords: dict[str, Any] = {"from": first, "to": last, "except": excepted}
    if (first is None) != (last is None):
        raise typer.BadParameter("give both --from and --to")
    send(
        context,
        output,
        dry_run,
        Verb.RERUN_TASK,
        targets,
        **run,
        downstream=downstream,
        stale=stale,
        **keywords,
        parallel=parallel,
        latest_definition=latest_definition,
        repeat=repeat,
        wait=wait,
        file=read_file(file, place_of(context)),
        note=note,
    )


@app.command()
def bypass(
    context: typer.Context,
    targets: RunTargets = None,
    run_id: RunId = None,
    at: At = None,
    run_date: RunDate = None,
    all_runs: AllRuns = False,
    next_run: Annotated[bool, typer.Option("--next", help="In its next run, not the open one.")] = False,
    always: Annotated[bool, typer.Option("--always", help="In every run, until --undo.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Lift a bypass that has yet to take effect.")] = False,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Skip a step and let what follows go. In its turn it runs nothing, and counts as a success."""
    run = run_options(targets, run_id, at, run_date, all_runs)
    choices = {"next": next_run, "always": always, "undo": undo}
    chosen = [f"--{name}" for name, is_given in choices.items() if is_given]
    if len(chosen) > 1:
        raise typer.BadParameter(f"give only one of {' and '.join(chosen)}")
    if (next_run or always) and any(run.values()):
        raise typer.BadParameter(f"{chosen[0]} is for runs to come; leave out --run, --at and -d")
    send(context, output, dry_run, Verb.BYPASS_TASK, targets, **run, **choices, note=note)


def _on_a_run(name: str, verb: Verb, help_text: str) -> None:
    @app.command(name, help=help_text)
    def command(
        context: typer.Context,
        targets: RunTargets = None,
        run_id: RunId = None,
        at: At = None,
        run_date: RunDate = None,
        all_runs: AllRuns = False,
        note: Note = None,
        dry_run: DryRun = False,
        output: Output = Format.TABLE,
    ) -> None:
        run = run_options(targets, run_id, at, run_date, all_runs)
        send(context, output, dry_run, verb, targets, **run, note=note)


def _on_definitions(name: str, verb: Verb, help_text: str) -> None:
    @app.command(name, help=help_text)
    def command(
        context: typer.Context,
        targets: Targets,
        note: Note = None,
        dry_run: DryRun = False,
        output: Output = Format.TABLE,
    ) -> None:
        send(context, output, dry_run, verb, targets, note=note)


def _switching(name: str, verb: Verb, help_text: str) -> None:
    @app.command(name, help=help_text)
    def command(
        context: typer.Context,
        targets: Targets,
        save: Annotated[bool, typer.Option("--save", help="Also write `active` to the files.")] = False,
        note: Note = None,
        dry_run: DryRun = False,
        output: Output = Format.TABLE,
    ) -> None:
        send(context, output, dry_run, verb, targets, save=save, note=note)


def _on_the_scheduler(name: str, verb: Verb, help_text: str) -> None:
    @app.command(name, help=help_text)
    def command(
        context: typer.Context, note: Note = None, dry_run: DryRun = False, output: Output = Format.TABLE
    ) -> None:
        send(context, output, dry_run, verb, note=note)


_on_a_run("terminate", Verb.TERMINATE_TASK, "Stop it, or cancel it if it is waiting.")
_on_a_run(
    "freeze", Verb.FREEZE_TASK, "Let nothing of it start for the rest of the day, on a date, or in one run."
)
_on_a_run("approve", Verb.APPROVE_TASK, "Let a task that waits for approval go on.")
_on_a_run("reject", Verb.REJECT_TASK, "Refuse a task that waits for approval. It is TERMINATED.")
_on_a_run("unfreeze", Verb.UNFREEZE_TASK, "Lift a freeze.")
_switching("disable", Verb.DISABLE_TASK, "Turn it off until it is enabled.")
_switching("enable", Verb.ENABLE_TASK, "Reload its definition, and turn it on.")
_on_definitions("refresh-task", Verb.REFRESH_TASK_DEFINITION, "Reload one task from the files.")
_on_definitions("refresh-group", Verb.REFRESH_TASK_GROUP_DEFINITION, "Reload one group, with its members.")


@app.command()
def refresh_graph(
    context: typer.Context,
    accept_files: Annotated[
        bool,
        typer.Option("--accept-files", help="After a takeover: although they differed from those loaded."),
    ] = False,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Reload all definitions, calendars and settings."""
    send(context, output, dry_run, Verb.REFRESH_GRAPH, accept_files=accept_files, note=note)


_on_the_scheduler("refresh-calendar", Verb.REFRESH_CALENDAR, "Reload all calendars.")
_on_the_scheduler(
    "accept-clock", Verb.ACCEPT_CLOCK, "Take a clock that was set back as right, and resume from now."
)
_on_the_scheduler("enable-debug", Verb.ENABLE_DEBUG, "Log each dependency evaluation, event and launch.")
_on_the_scheduler("disable-debug", Verb.DISABLE_DEBUG, "Go back to the ordinary log.")


@app.command()
def modify_status(
    context: typer.Context,
    status: Annotated[
        str,
        typer.Option(
            "-s", "--status", parser=read_state, metavar="STATE", help="SUCCESS, FAILED, SKIPPED or ACTIVE."
        ),
    ],
    targets: RunTargets = None,
    run_id: RunId = None,
    at: At = None,
    run_date: RunDate = None,
    all_runs: AllRuns = False,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Set a result, and let dependents follow. ACTIVE clears it to run again."""
    run = run_options(targets, run_id, at, run_date, all_runs)
    send(context, output, dry_run, Verb.MODIFY_TASK_STATUS, targets, **run, status=status, note=note)


@app.command("note")
def put_note(
    context: typer.Context,
    words: Annotated[list[str], naming("TARGET... TEXT", "With --run, no TARGET is needed.")],
    run_id: RunId = None,
    at: At = None,
    run_date: RunDate = None,
    all_runs: AllRuns = False,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Put a note on a run. The grid shows it, with your name."""
    *targets, text = words
    if not targets and run_id is None:
        raise typer.BadParameter("give a TARGET, or --run ID, and then the note's TEXT")
    send(
        context,
        output,
        dry_run,
        Verb.NOTE,
        targets,
        **run_options(targets, run_id, at, run_date, all_runs),
        note=text,
    )


SomeTargets = Annotated[list[str] | None, naming("[TARGET]...")]
Host = Annotated[str | None, typer.Option(metavar="HOST", help="Every task that runs on this host.")]
Everything = Annotated[bool, typer.Option("--all", help="Everything.")]


def _need_one_scope(targets: list[str] | None, host: str | None, everything: bool) -> None:
    if [bool(targets), bool(host), everything].count(True) != 1:
        raise typer.BadParameter("give one of TARGET, --host and --all")


@app.command()
def hold(
    context: typer.Context,
    targets: SomeTargets = None,
    host: Host = None,
    everything: Everything = False,
    since: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="Set it ahead, as a maintenance window.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="Such as 06:00, 2h or 2027-01-04T06:00.")
    ] = None,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Let nothing start until a release. Held work is kept, not skipped."""
    _need_one_scope(targets, host, everything)
    times: dict[str, Any] = {"from": since, "until": until}
    send(context, output, dry_run, Verb.HOLD, targets, host=host, all=everything, note=note, **times)


@app.command()
def release(
    context: typer.Context,
    targets: SomeTargets = None,
    host: Host = None,
    everything: Everything = False,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Lift a hold, and start what it held."""
    _need_one_scope(targets, host, everything)
    send(context, output, dry_run, Verb.RELEASE, targets, host=host, all=everything, note=note)


@app.command()
def backfill(
    context: typer.Context,
    targets: Targets,
    first: Annotated[date, _date_option("--from", "The first run date.")],
    last: Annotated[date, _date_option("--to", "The last run date.")],
    downstream: Annotated[
        bool, typer.Option("--downstream", help="The groups that depend on it too.")
    ] = False,
    parallel: Parallel = None,
    params: Params = None,
    missing: Annotated[
        bool, typer.Option("--missing", help="Only the triggers that have no success.")
    ] = False,
    ignore_upstream: Annotated[
        bool, typer.Option("--ignore-upstream", help="Without waiting for the jobs that it needs.")
    ] = False,
    repeat: Repeat = None,
    excepted: Except = None,
    wait: Wait = False,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Run once for each trigger of some past run dates."""
    options: dict[str, Any] = {
        "from": first,
        "to": last,
        "downstream": downstream,
        "parallel": parallel,
        "missing": missing,
        "repeat": repeat,
        "except": excepted,
    }
    options |= {"params": read_params(params), "ignore_upstream": ignore_upstream, "note": note}
    send(context, output, dry_run, Verb.BACKFILL, targets, wait=wait, **options)


@app.command()
def adhoc(
    context: typer.Context,
    name: Annotated[str, typer.Option("-n", "--name", help="What to call it in the grid.")],
    cmd: Annotated[str, typer.Option("-c", "--cmd", help="The shell command.")],
    queues: Annotated[
        str, typer.Option("-q", "--queues", metavar="HOST,...", help="Default: this machine.")
    ] = "",
    max_run_time: Annotated[
        str | None, typer.Option(metavar="TIME", help="Seconds, or 15m. Default: no limit.")
    ] = None,
    retry_attempts: Annotated[
        int | None, typer.Option(min=0, help="Further attempts after a failure.")
    ] = None,
    run_as_user: Annotated[str | None, typer.Option(metavar="USER", help="As whom it runs.")] = None,
    stdout: Annotated[str | None, typer.Option(metavar="FILE", help="Append its output to this too.")] = None,
    stderr: Annotated[str | None, typer.Option(metavar="FILE", help="Append its errors to this too.")] = None,
    note: Note = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Run a command once, on one or more hosts. Only the owner may."""
    hosts = [host.strip() for host in queues.split(",") if host.strip()]
    fields = {key: context.params[key] for key in ADHOC_FIELDS}
    send(context, output, dry_run, Verb.ADHOC_TASK, name=name, cmd=cmd, queues=hosts, note=note, **fields)


app.add_typer(audit.app)
