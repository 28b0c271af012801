"""`easytask import`: bringing jobs over from elsewhere."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import files_of, label_of, text_of, workspace_of
from easytask_tui.cli.output import Exit, Format, Output, print_records, tell
from easytask_tui.engine.explain.phrases import counted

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
    from easytask_tui.importers.crontab.converting import Converter
    from easytask_tui.importers.crontab.installed import installed_lines
    from easytask_tui.importers.crontab.reading import read_crontab
    from easytask_tui.importers.writing import write

    workspace, label = workspace_of(context), label_of(file)
    catalogue, settings = _in_use(context)
    read = read_crontab(label, text_of(file, errors="surrogateescape"), system=system)
    shared = {"run_on_host": host, "active": False if active is False else None, **_crons_clock(settings)}
    existing = [job.document for job in catalogue.jobs.values()]
    converter = Converter(workspace, settings, existing, shared, installed_lines() if active is None else {})
    done = converter.convert(label, "crontab" if file == "-" else Path(file).name, read)
    if not dry_run:
        write(workspace, done.files)
    for problem in in_order(done.problems):
        tell(str(problem))
    records = [outcome.record() | document for outcome, document in done.jobs]
    print_records(records, output, ["line", "name", "cron", "cmd"], "Nothing was imported.")
    if records:
        lines = ", ".join(str(record["line"]) for record in records)
        files = ", ".join(each.name for each in reversed(done.files))
        tell(
            f"{label}: line{'s' * (len(records) > 1)} {lines}: runs do not overlap here, as they could under cron.\n"
            '  A trigger that finds the last run still running is skipped; "on_overlap": "queue" keeps it waiting.\n'
            f"{'Would write' if dry_run else 'Wrote'} {counted(len(records), 'task')} to {files}. "
            f"Take them out of cron before you {'enable' if active is False else 'load'} them, or they will run twice."
        )
    if refused := {each.line for each in errors_among(done.problems)}:
        tell(f"Refused {counted(len(refused), 'line')}: see above.")
        raise typer.Exit(Exit.FAILED)


def _in_use(context: typer.Context) -> tuple["Catalogue", "Settings"]:
    from easytask_tui.config.validation.problems import InvalidDefinitions

    try:
        return files_of(context)
    except InvalidDefinitions:
        tell("Nothing was imported, since the names already in use cannot be told until these are fixed:")
        raise


def _crons_clock(settings: "Settings") -> dict[str, str]:
    """Cron goes by the machine's zone and its midnight, whatever the workspace's defaults are."""
    from easytask_tui.config.settings import Settings

    machine = Settings()
    zone = (
        {} if settings.timezone is None or settings.zone == machine.zone else {"timezone": str(machine.zone)}
    )
    return zone | ({} if settings.day_starts == machine.day_starts else {"day_starts": "00:00"})
