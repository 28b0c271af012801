"""`easytask import`: bringing jobs over from elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import label_of, read_time, text_of
from easytask_tui.cli.context import files_of, workspace_of
from easytask_tui.cli.output import Exit, Format, Output, print_records, tell
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.events import parse_time
from easytask_tui.importers.crontab.crons import CronProgram, this_machines_cron

if TYPE_CHECKING:
    from easytask_tui.config.settings import Settings
    from easytask_tui.definitions.catalogue import Catalogue

app = typer.Typer(help="Bring jobs over from elsewhere.", no_args_is_help=True)

DryRun = Annotated[bool, typer.Option("--dry-run", help="Report, and write nothing.")]


@app.command()
def crontab(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A crontab, or - for standard input.")],
    system: Annotated[
        bool, typer.Option("--system", help="It has a user column, as /etc/crontab has.")
    ] = False,
    host: Annotated[str | None, typer.Option(help="The host that its jobs run on.")] = None,
    cron: Annotated[
        CronProgram | None,
        typer.Option(
            case_sensitive=False,
            help="Whose crontab it is: cronie keeps two backslashes, and debian makes one. Default: this machine's.",
        ),
    ] = None,
    active: Annotated[
        bool | None,
        typer.Option(
            "--active/--inactive", help="Import them switched on, or off, even if cron still runs them."
        ),
    ] = None,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Write a crontab's jobs into a new file under jobs/, and list whatever cannot carry over."""
    from easytask_tui.config.validation.problems import errors_among, in_order
    from easytask_tui.importers.crontab.converting import CrontabConverter
    from easytask_tui.importers.crontab.installed import installed_lines
    from easytask_tui.importers.crontab.reading import read_crontab
    from easytask_tui.importers.writing import write

    workspace, label = workspace_of(context), label_of(file)
    catalogue, settings = _in_use(context)
    cron = cron or this_machines_cron()
    read = read_crontab(label, text_of(file, errors="surrogateescape"), system=system, cron=cron)
    shared = {
        "run_on_host": host,
        "active": False if active is False else None,
        **_cron_clock_fields(settings),
    }
    existing = [job.document for job in catalogue.jobs.values()]
    converter = CrontabConverter(
        workspace, settings, existing, shared, installed_lines(cron) if active is None else {}
    )
    done = converter.convert(label, "crontab" if file == "-" else Path(file).name, read)
    if not dry_run:
        write(workspace, done.files)
    for problem in in_order(done.problems):
        tell(str(problem))
    records = [outcome.record() | document for outcome, document in done.jobs]
    print_records(records, output, ["line", "name", "cron", "cmd"], "Nothing was imported.")
    if records:
        noun = "lines" if len(records) > 1 else "line"
        lines = ", ".join(str(record["line"]) for record in records)
        files = ", ".join(each.name for each in reversed(done.files))
        tell(
            f"{label}: {noun} {lines}: runs do not overlap here, as they could under cron.\n"
            '  A trigger that finds the last run still running is skipped; "on_overlap": "queue" keeps it waiting.\n'
            f"{'Would write' if dry_run else 'Wrote'} {counted(len(records), 'task')} to {files}. "
            f"Take them out of cron before you {'enable' if active is False else 'load'} them, or they will run twice."
        )
    if refused := {each.line for each in errors_among(done.problems)}:
        tell(f"Refused {counted(len(refused), 'line')}: see above.")
        raise typer.Exit(Exit.FAILED)


@app.command()
def jil(
    context: typer.Context,
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="JIL, or - for standard input.")],
    calendars: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Standard calendars, as autocal_asc exports them."),
    ] = None,
    globals_files: Annotated[
        list[str] | None,
        typer.Option("--globals", metavar="FILE", help="What `autorep -G ALL` prints, or NAME=value."),
    ] = None,
    durations: Annotated[
        str | None, typer.Option(metavar="FILE", help="Real run times: a CSV of names and seconds.")
    ] = None,
    day_starts: Annotated[
        str | None,
        typer.Option(
            parser=read_time, metavar="HH:MM", help="When the estate's day turns. By default it is found."
        ),
    ] = None,
    active: Annotated[
        bool, typer.Option("--active/--inactive", help="Switch them on at once. By default they are off.")
    ] = False,
    dry_run: DryRun = False,
    output: Output = Format.TABLE,
) -> None:
    """Write AutoSys's jobs into new files under jobs/, and say for each how well it carried over."""
    from easytask_tui.cli.jil_report import print_report
    from easytask_tui.config.validation.problems import errors_among, in_order
    from easytask_tui.importers.jil.estate import Estate
    from easytask_tui.importers.jil.importing import plan
    from easytask_tui.importers.writing import write

    workspace, (catalogue, settings) = workspace_of(context), _in_use(context)
    estate = Estate()
    for file in dict.fromkeys([*files, *(calendars or ())]):
        estate.read(label_of(file), text_of(file, errors="surrogateescape"))
    for file in dict.fromkeys(globals_files or ()):
        estate.read_globals(label_of(file), text_of(file, errors="surrogateescape"))
    if durations:
        estate.read_durations(label_of(durations), text_of(durations, errors="surrogateescape"))
    done = plan(
        estate,
        workspace,
        settings,
        catalogue,
        active=active,
        day_starts=parse_time(day_starts) if day_starts else None,
    )
    if not dry_run:
        write(workspace, done.files, done.edits)
    for problem in in_order(estate.problems):
        tell(problem.labelled)
    print_report(done, output)
    if done.files:
        written = counted(len(done.files), "file") + "".join(
            f", and added to {each.name}" for each in done.edits
        )
        then = "Stop them in AutoSys before you load them" if active else "They are inactive. Load them"
        tell(
            f"Would have written {written}."
            if dry_run
            else f"Wrote {written}. {then} with `easytask events refresh-graph`."
        )
    else:
        tell("Nothing was written." if done.jobs else "There is no job in these files.")
    if errors_among(estate.problems) or not done.jobs:
        raise typer.Exit(Exit.FAILED)


def _in_use(context: typer.Context) -> tuple["Catalogue", "Settings"]:
    from easytask_tui.config.validation.problems import InvalidDefinitions

    try:
        return files_of(context)
    except InvalidDefinitions:
        tell("Nothing was imported, since the names already in use cannot be told until these are fixed:")
        raise


def _cron_clock_fields(settings: "Settings") -> dict[str, str]:
    """Cron uses the machine's zone and its midnight, whatever the workspace's defaults are."""
    from easytask_tui.config.settings import Settings

    machine = Settings()
    fields = {}
    if settings.timezone is not None and settings.zone != machine.zone:
        fields["timezone"] = str(machine.zone)
    if settings.day_starts != machine.day_starts:
        fields["day_starts"] = "00:00"
    return fields
