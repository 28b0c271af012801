"""`easytask import`: bringing jobs over from elsewhere."""

import shutil
import sys
import textwrap
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from easytask_tui.cli.arguments import files_of, label_of, read_time, text_of, workspace_of
from easytask_tui.cli.output import Exit, Format, Output, lines_of, print_data, print_records, tell
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.events import parse_time
from easytask_tui.importers.crontab.crons import CronProgram, this_machines_cron

if TYPE_CHECKING:
    from easytask_tui.config.settings import Settings
    from easytask_tui.definitions.catalogue import Catalogue
    from easytask_tui.importers.jil.importing import Import

app = typer.Typer(help="Bring jobs over from elsewhere.", no_args_is_help=True)

_NAMES_LISTED = 8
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
    from easytask_tui.config.validation.problems import errors_among, in_order
    from easytask_tui.importers.jil.estate import Estate
    from easytask_tui.importers.jil.importing import plan
    from easytask_tui.importers.writing import write

    workspace, (catalogue, settings) = workspace_of(context), _in_use(context)
    estate = Estate()
    for read, names in (
        (estate.read, [*files, *(calendars or ())]),
        (estate.read_globals, globals_files or []),
        (estate.read_durations, [durations] if durations else []),
    ):
        for file in dict.fromkeys(names):
            read(label_of(file), text_of(file, errors="surrogateescape"))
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
    _report(done, output)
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


def _report(done: "Import", output: Format) -> None:
    from easytask_tui.importers.jil.jobs import USUAL_SECONDS
    from easytask_tui.importers.report import Match

    counts = {match.value: sum(job["class"] == match for job in done.jobs) for match in Match}
    if output is not Format.TABLE:
        files = [each.name for each in done.files] + [each.name for each in done.edits]
        facts = {"counts": counts, "day_starts": done.day_starts, "files": files, "needs": done.needs}
        print_data({"jobs": done.jobs, **facts}, output)
        return
    for title, notes in _notes_by_kind(done).items():
        print(
            *([f"{title}:"] if notes else []),
            *(_with_names(*each) for each in notes.items()),
            sep="\n",
            end="\n\n" * bool(notes),
        )
    played = Counter(job["agrees"] for job in done.jobs)
    print(", ".join(f"{name}: {count:,}" for name, count in counts.items()))
    print(
        f"Played beside AutoSys's rules: {played[True]:,} agree, {played[False]:,} do not, "
        f"{played[None]:,} never start or were not played"
    )
    if untimed := done.untimed:
        print(
            f"{counted(untimed, 'job')} taken to need {USUAL_SECONDS:g} seconds; --durations gives real run times"
        )
    print(f"The day starts at {done.day_starts}")
    for kind, names in done.needs.items():
        if names:
            print(lines_of(f"{kind.capitalize()} that must exist: {', '.join(names)}"))


def _notes_by_kind(done: "Import") -> dict[str, dict[str, list[str]]]:
    """Each note once, with the jobs that it applies to. What changes when jobs run comes first."""
    kinds: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for job, outcome in zip(done.jobs, done.outcomes, strict=True):
        played = int(job["agrees"] is False)
        for title, notes in {
            "Would start at other times than in AutoSys, and so need a hand": outcome.obstacles[:played],
            "Need a hand": outcome.obstacles[played:],
            "Can change when they run": outcome.timing,
            "Differ in other ways": outcome.differences,
            "No effect on running": outcome.remarks,
        }.items():
            of_the_kind = kinds[title]
            for note in dict.fromkeys(notes):
                of_the_kind.setdefault(note, []).append(outcome.name)
    return kinds


def _with_names(note: str, names: list[str]) -> str:
    listed = ", ".join(names[:_NAMES_LISTED]) + f" and {len(names) - _NAMES_LISTED:,} more" * (
        len(names) > _NAMES_LISTED
    )
    return f"{_wrapped(listed, 2)}\n{_wrapped(note, 4)}"


def _wrapped(text: str, indent: int) -> str:
    """Only for a terminal, so that grep finds a whole note."""
    width, margin = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize, " " * indent
    return textwrap.fill(
        lines_of(text), width, initial_indent=margin, subsequent_indent=margin, break_on_hyphens=False
    )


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
    zone = (
        {} if settings.timezone is None or settings.zone == machine.zone else {"timezone": str(machine.zone)}
    )
    return zone | ({} if settings.day_starts == machine.day_starts else {"day_starts": "00:00"})
